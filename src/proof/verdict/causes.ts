import { groupBy } from "../../core/collections.js";
import type { Notice } from "../../core/errors.js";
import { firstLine, listed, plural } from "../../core/text.js";
import type { Compared } from "../compare.js";
import type { Inspection } from "../inspection.js";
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

/** One sentence for each cause: one import error, not 427 tests. That for the remaining causes has no example. */
function causesIn(
  tests: readonly Compared[],
  predicate: string,
  most: number,
): { sentence: string; cause?: string; example?: Compared }[] {
  const groups = [...groupBy(tests, ({ failure }) => causeOf(failure?.message))];
  const describe = (group: readonly Compared[]) =>
    `${plural(group.length, "test")} ${predicate} (${listed(group.map(({ id }) => id))})`;
  const rest = groups.slice(most).flatMap(([, group]) => group);
  return [
    ...groups.slice(0, most).map(([cause, group]) => ({
      sentence: cause ? `${describe(group)}: ${cause}` : `${describe(group)}.`,
      cause,
      example: group[0],
    })),
    ...(rest.length > 0
      ? [{ sentence: `${describe(rest)}, for ${plural(groups.length - most, "other cause")}.` }]
      : []),
  ];
}

export function byCause(tests: readonly Compared[], predicate: string, most = MOST_CAUSES): string[] {
  return causesIn(tests, predicate, most).map(({ sentence }) => sentence);
}

/** A notice for each cause, with the place and the values of its first failure. */
export function failureNotices(
  code: string,
  tests: readonly Compared[],
  predicate: string,
  hint: string,
  diffs?: Inspection["diffs"],
): Notice[] {
  return causesIn(tests, predicate, MOST_CAUSES).map(({ sentence, cause, example }) => {
    if (!example) return { code, message: sentence, hint };
    const place = placeOfFailure(example);
    const details = excerptOf(example.failure?.message)
      .split("\n")
      .filter((line) => line !== "" && line.trim() !== cause);
    const diff = diffs?.get(example.id) ?? [];
    const message = [
      sentence,
      ...details,
      ...(place ? [`at ${place.path}:${place.line}`] : []),
      ...(diff.length > 0 ? ["The patch changes that test:", ...diff] : []),
    ].join("\n");
    return { code, message, hint, ...place };
  });
}
