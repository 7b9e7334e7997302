// A patch's standing in a list, in the colour that its own page gives it.
import type { Attempt, Run } from "../api/types.js";
import { sourceOf, useDiff } from "../diff/reading.js";
import { countMarked, remarksOf } from "../diff/remarks.js";
import { type Standing, standingOf } from "./standing.js";

/** A list does not fetch a larger patch, whose pass is then left without a colour. */
const MAX_FILES = 200;

/** Only the diff shows a NUL or an invisible character, so it is read before anything is called green. */
export function useListedStanding(run: Run, attempt: Attempt | undefined): Standing {
  const marked = attempt && countMarked(attempt, remarksOf("", attempt));
  const unread = standingOf(run, attempt, { marked });
  const mayBeGreen = attempt !== undefined && unread.tone === "good";
  const { data } = useDiff(mayBeGreen && attempt.changed_files.length <= MAX_FILES ? sourceOf(attempt).url : undefined);
  if (!mayBeGreen) return unread;
  return standingOf(run, attempt, { marked: data && countMarked(attempt, remarksOf("", attempt, data.files)) });
}
