import type { Coverage, Explanation, TestExplanation } from "../../app/runs/why.js";
import { firstLine, lastLines, listed } from "../../core/text.js";
import { indent, inert, paint, table } from "../terminal.js";
import { renderRun } from "./run.js";

const MAX_TESTS_SHOWN = 20;

const FRESHNESS = {
  FRESH: "The records match their hashes, and the checkout is as it was tested.",
  STALE: "The records match their hashes, but the checkout has changed since it was tested.",
  UNKNOWN: "The records match their hashes.",
};

export function renderExplanation(why: Explanation): string {
  const attempt = why.attempts.findLast(({ verdict }) => verdict) ?? why.attempts.at(-1);
  const suites = why.suites.map(({ name, tree, passed, failed, skipped }) => [
    name,
    tree,
    `${passed} passed, ${failed} failed, ${skipped} skipped`,
  ]);
  const rows = [
    ["request", why.task_sha256, firstLine(why.task)],
    ["base", why.base_commit, why.repository],
    ...suites.slice(0, 1),
    ...(attempt ? [["patch", attempt.patch_sha256, listed(attempt.changed_files)]] : []),
    ...suites.slice(1),
    ...why.checks.map(({ command, exit_code }) => ["check", "", `${command}: exit ${exit_code}`]),
  ];
  const chain = table(rows.map(([name = "", hash = "", text = ""]) => [name, hash.slice(0, 12), inert(text)]));
  return `${chain}\n${paint("dim", FRESHNESS[why.freshness])}\n\n${renderRun(why)}`;
}

function headline(word: string, reason: string | null): string {
  return `${paint("bold", word)}${reason ? `  ${inert(reason)}` : ""}`;
}

export function renderTestExplanation({ classification, reason, tests, hidden_failures }: TestExplanation): string {
  const worstFirst = [...tests].sort(
    (a, b) => Number(b.classification === "NEW_FAILURE") - Number(a.classification === "NEW_FAILURE"),
  );
  const all = [...hidden_failures.map((test) => ({ ...test, classification: "HIDDEN" })), ...worstFirst];
  const shown = all.slice(0, MAX_TESTS_SHOWN).map(({ id, classification, detail }) => {
    return `${classification}  ${inert(id)}${detail ? `\n${paint("dim", indent(inert(lastLines(detail, 25)), 4))}` : ""}`;
  });
  const more =
    all.length > MAX_TESTS_SHOWN ? [`… and ${all.length - MAX_TESTS_SHOWN} more. Name one with --test.`] : [];
  return [headline(classification, reason), ...[...shown, ...more].map((text) => indent(text))].join("\n");
}

export function renderCoverage({ acceptance, reason, requirements }: Coverage): string {
  const rows = requirements.map(({ status, text, detail }) => [
    status,
    inert(`${firstLine(text)}${detail ? ` (${detail})` : ""}`),
  ]);
  return `${headline(acceptance, reason)}\n${indent(table(rows))}`;
}
