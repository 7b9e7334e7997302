import { unique } from "../../core/collections.js";
import type { Notice } from "../../core/errors.js";
import type { Judgement, TestSummary, Verdict } from "../../core/proof.js";
import { listed } from "../../core/text.js";
import { gapIn } from "../gaps.js";
import { endingsOnBothSides, maskedEndings } from "./endings.js";
import { failures } from "./failures.js";
import { about, type Findings, idsOf, notices, type Rule, type Sorted, sort } from "./findings.js";
import { missingEvidence } from "./missing-evidence.js";
import { omissionsOf } from "./omissions.js";
import { rewrittenTests, unsettled } from "./unsettled.js";

/** The first verdict with a reason wins, so the order here is the order in the manual. */
const obstacles: ReadonlyArray<readonly [Verdict, Rule]> = [
  ["INCONCLUSIVE", missingEvidence],
  ["FAIL", failures],
  ["NEEDS_REVIEW", (sorted) => [...unsettled(sorted), ...maskedEndings(sorted)]],
];

function summarise({ of, flaky, whole }: Sorted): TestSummary {
  return {
    fixed: idsOf(of("fixed")),
    new_api: idsOf(of("fixed").filter(({ isNewApi }) => isNewApi)),
    broken: idsOf(of("broken")),
    pre_existing: idsOf(of("pre_existing")),
    flaky: idsOf(flaky),
    passed_count: whole.tests.filter(({ outcome }) => outcome === "passed").length,
  };
}

function warningsOf(sorted: Sorted): Notice[] {
  const { inspection, evidence, flaky } = sorted;
  const gap = evidence.suites.control && gapIn(evidence.suites.control, "control");
  const unguarded = unique(
    evidence.canaries.filter(({ outcome }) => outcome === "missing" || outcome === "skipped").map(({ file }) => file),
  );
  const failing = (evidence.checks ?? [])
    .filter(({ base_exit_code, is_missing }) => base_exit_code && !is_missing)
    .map(({ command }) => `\`${command}\``);
  return [
    ...inspection.warnings,
    ...endingsOnBothSides(sorted),
    ...notices(
      "control-incomplete",
      gap ? [gap.message] : [],
      "The patch's own tests could not be tried on the base, so they show no fix.",
    ),
    ...about(
      "flaky-tests",
      idsOf(flaky),
      (ids) => `These tests waver, and count as neither fixed nor broken: ${listed(ids)}.`,
      "Steady them to make them evidence.",
    ),
    ...about(
      "no-canary",
      unguarded,
      (files) => `No canary could run in ${listed(files)}.`,
      "A patch that disables those assertions is less sure to be caught.",
    ),
    ...about(
      "check-fails-on-base",
      failing,
      (commands) => `These checks fail on the base too: ${listed(commands)}.`,
      "They say nothing about the patch until they pass there.",
    ),
  ];
}

export function judge(findings: Findings): Judgement {
  const sorted = sort(findings);
  const [tests, warnings] = [summarise(sorted), warningsOf(sorted)];
  const omissions = omissionsOf(sorted);
  const found = {
    warnings,
    tests,
    not_run: omissions.map(({ what, why }) => ({ what, why })),
    edited_tests: findings.inspection.edited.edits,
  };
  for (const [verdict, rule] of obstacles) {
    const reasons = rule(sorted);
    if (reasons.length === 0) continue;
    // As warnings, since the reasons of a FAIL go back to the patch's author.
    const beside = verdict === "FAIL" ? rewrittenTests(sorted) : [];
    return { verdict, assurance: "ASSURANCE_NONE", reasons, ...found, warnings: [...beside, ...warnings] };
  }
  const hasOldFailures = tests.pre_existing.length > 0;
  const verdict =
    tests.fixed.length === 0 ? "NO_REGRESSION" : hasOldFailures ? "PASS_WITH_PRE_EXISTING_FAILURES" : "PASS";
  const isPartial = hasOldFailures || warnings.length > 0 || omissions.some(({ is_test }) => is_test);
  return { verdict, assurance: isPartial ? "ASSURANCE_PARTIAL" : "ASSURANCE_FULL", reasons: [], ...found };
}
