import { groupBy } from "../../core/collections.js";
import { firstLine, listed, plural } from "../../core/text.js";
import type { Compared } from "../compare.js";

/** The line of a failure's output that names what went wrong. */
export function causeOf(message = ""): string {
  const lines = message.split("\n").map((line) => line.replace(/^E {3}/, "").trim());
  const marked = message.split("\n").filter((line) => line.startsWith("E   "));
  const named = lines.find((line) => /^[\w.]*(Error|Exception)\b.*:|^error(\[\w+\])?:|^panic:/.test(line));
  return firstLine(
    named ?? marked[0]?.slice(1) ?? lines.find((line) => line !== "" && !/^(#|===|---)/.test(line)) ?? "",
  );
}

/** One sentence for each cause: one import error, not 427 tests. */
export function byCause(tests: readonly Compared[], predicate: string, most = 5): string[] {
  const groups = [...groupBy(tests, ({ failure }) => causeOf(failure?.message))];
  const describe = (group: readonly Compared[]) =>
    `${plural(group.length, "test")} ${predicate} (${listed(group.map(({ id }) => id))})`;
  const rest = groups.slice(most).flatMap(([, group]) => group);
  return [
    ...groups.slice(0, most).map(([cause, group]) => (cause ? `${describe(group)}: ${cause}` : `${describe(group)}.`)),
    ...(rest.length > 0 ? [`${describe(rest)}, for ${plural(groups.length - most, "other cause")}.`] : []),
  ];
}
