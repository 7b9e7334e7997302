import { groupBy } from "../../core/collections.js";
import type { Notice } from "../../core/errors.js";
import { firstLine, listed, plural } from "../../core/text.js";
import type { Compared } from "../compare.js";
import { excerptOf, placeOfFailure, withoutSandboxPaths } from "./excerpts.js";

const MOST_CAUSES = 5;

/** The line of a failure's output that names what went wrong. */
export function causeOf(output = ""): string {
  const message = withoutSandboxPaths(output);
  const lines = message.split("\n").map((line) => line.replace(/^E {3}/, "").trim());
  const marked = message.split("\n").filter((line) => line.startsWith("E   "));
  const named = lines.find((line) => /^[\w.]*(Error|Exception)\b.*:|^error(\[\w+\])?:|^panic:/.test(line));
  return firstLine(
    named ?? marked[0]?.slice(1) ?? lines.find((line) => line !== "" && !/^(#|===|---)/.test(line)) ?? "",
  );
}

/** One sentence for each cause: one import error, not 427 tests. */
export function byCause(tests: readonly Compared[], predicate: string, most = MOST_CAUSES): string[] {
  const groups = [...groupBy(tests, ({ failure }) => causeOf(failure?.message))];
  const describe = (group: readonly Compared[]) =>
    `${plural(group.length, "test")} ${predicate} (${listed(group.map(({ id }) => id))})`;
  const rest = groups.slice(most).flatMap(([, group]) => group);
  return [
    ...groups.slice(0, most).map(([cause, group]) => (cause ? `${describe(group)}: ${cause}` : `${describe(group)}.`)),
    ...(rest.length > 0 ? [`${describe(rest)}, for ${plural(groups.length - most, "other cause")}.`] : []),
  ];
}

/** A notice for each cause, with the place and the values of its first failure. */
export function failureNotices(code: string, tests: readonly Compared[], predicate: string, hint: string): Notice[] {
  const groups = [...groupBy(tests, ({ failure }) => causeOf(failure?.message))];
  const sentences = byCause(tests, predicate);
  return sentences.map((sentence, index) => {
    const [cause = "", [first] = []] = groups[index] ?? [];
    if (!first || index >= MOST_CAUSES) return { code, message: sentence, hint };
    const place = placeOfFailure(first);
    const details = excerptOf(first.failure?.message)
      .split("\n")
      .filter((line) => line !== "" && line.trim() !== cause);
    const message = [sentence, ...details, ...(place ? [`at ${place.path}:${place.line}`] : [])].join("\n");
    return { code, message, hint, ...place };
  });
}
