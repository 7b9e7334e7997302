import type { Verified } from "../../app/proofs/verify.js";
import { firstLine, listed } from "../../core/text.js";
import { inert, table } from "../terminal.js";
import { shortId } from "./run.js";

const lastNames = (ids: readonly string[] = []) =>
  listed(
    ids.map((id) => id.split("::").at(-1) ?? id),
    2,
  ) || "-";

export function renderRanking(results: readonly Verified[]): string {
  const rows = results.map(({ run, attempt: { verdict, tests, edited_tests } }, index) =>
    [
      String(index + 1),
      run.task.replace(/^Verify /, ""),
      verdict ?? "",
      lastNames(tests?.fixed),
      lastNames(tests?.broken),
      lastNames(edited_tests.map(({ name }) => name)),
      shortId(run.run_id),
    ].map((cell) => inert(firstLine(cell, 50))),
  );
  return `${table([["#", "PATCH", "VERDICT", "FIXES", "BREAKS", "EDITS", "RUN"], ...rows])}\nFor one of them: repopilot status RUN`;
}
