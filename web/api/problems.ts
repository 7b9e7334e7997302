// The server's refusals speak of JSON fields and of flags. Here they get the names that the page shows.
import { UserError } from "../../src/core/errors.js";

export const FIELDS = {
  agent: "Agent",
  allow_write: "The patch may change",
  deep: "Mark the changed lines that no test proves",
  file_path: "In path",
  include_uncommitted: "Make uncommitted changes part of the base",
  max_attempts: "Attempts",
  note: "Note",
  patch: "Patch",
  q: "What are you looking for?",
  revision: "Or a commit or range",
  symbol_type: "Kind",
  task: "Task",
  url: "Add a repository",
};

export interface Problem {
  code: string;
  detail: string;
  hint: string;
  fields?: Record<string, string>;
}

const HINTS: Record<string, string> = {
  "no-attempt": "The inbox lists the runs.",
  "stale-patch": "Read the new one first.",
  "uncommitted-changes": `Commit or stash them, or tick “${FIELDS.include_uncommitted}”.`,
  "unknown-repository": "It was removed. Add it again, or choose another.",
  "unknown-revision": `Give a commit, a branch or a range such as main..feature. A diff goes in “${FIELDS.patch}”.`,
  "unknown-run": "The inbox lists the runs.",
  "wrong-state": "The page now shows what can be done.",
};

/** Each is how a message starts, and what the page says in its place. */
const REWORDED: ReadonlyArray<readonly [RegExp, message: string, hint?: string]> = [
  [/^--allow-write (".*") is not/s, `$1 in “${FIELDS.allow_write}” is not`],
  [/^More than one patch was named/, "Both a patch and a commit are given", "Empty one of the two fields."],
  [/^--agent replay.*/, "The replay agent cannot be used from this page.", `Leave “${FIELDS.agent}” empty.`],
];

export function errorOf({ code, detail, hint, fields = {} }: Problem): UserError {
  const faults = Object.entries(fields).flatMap(([name, fault]) =>
    Object.hasOwn(FIELDS, name) ? `“${FIELDS[name as keyof typeof FIELDS]}” ${fault}.` : [],
  );
  if (faults.length > 0) return new UserError(code, faults.join(" "), "Change it, and try again.");
  const [start, message, ownHint] = REWORDED.find(([pattern]) => pattern.test(detail)) ?? [];
  return new UserError(
    code,
    start && message ? detail.replace(start, message) : detail,
    ownHint ?? HINTS[code] ?? hint,
  );
}
