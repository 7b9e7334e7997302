import { unique } from "../../core/collections.js";
import { isFooled } from "../../core/evidence.js";
import { endOfLog, listed } from "../../core/text.js";
import { gapIn, gapsIn } from "../gaps.js";
import { about, notices, type Rule } from "./findings.js";
import { nothingRan } from "./nothing-ran.js";

const gaps: Rule = ({ evidence: { suites } }) => {
  const isNewHang = suites.frozen.limit === "time" && suites.frozen.running?.length && !suites.baseline.limit;
  const found = gapsIn(suites).map((gap) =>
    isNewHang && gap.code === "time-limit" ? { ...gap, message: `${gap.message} It hangs only with the patch.` } : gap,
  );
  return found.filter((gap, index) => found.findIndex(({ code }) => code === gap.code) === index);
};

const tampering: Rule = ({ evidence: { suites, canaries }, whole }) => {
  const usual = new Set([...suites.baseline.altered, ...(suites.control?.altered ?? [])]);
  const altered = unique([...suites.frozen.altered, ...whole.altered]).filter((path) => !usual.has(path));
  const fooled = unique(canaries.filter(isFooled).map(({ file }) => file));
  const hint = "Something has disabled the runner or its assertions. Do not trust this patch's results.";
  return [
    ...about(
      "tests-altered",
      altered,
      (paths) => `The patched code changed ${listed(paths)} while the tests ran.`,
      "Code under test must leave its tests alone.",
    ),
    ...about("canary-passed", fooled, (files) => `A test that must fail did not, in ${listed(files)}.`, hint),
  ];
};

const missingChecks: Rule = ({ evidence: { checks = [] } }) =>
  notices(
    "check-missing",
    checks
      .filter(({ is_missing, in_plan }) => is_missing && !in_plan)
      .map(({ command, log }) => `The check \`${command}\` needs a program that is not installed.\n${endOfLog(log)}`),
    "Add it to the project's development dependencies, or install it under `setup` in repopilot.yaml.",
  );

const uncompiled: Rule = ({ whole, of, changedCode = [] }) =>
  about(
    "not-compiled",
    of("broken").length === 0 && changedCode.every((path) => whole.uncompiled?.includes(path)) ? changedCode : [],
    (paths) => `The tests compile none of the changed code: ${listed(paths)}.`,
    "Give the command that builds it, with its tags or features, as `test` in repopilot.yaml.",
  );

const cutOffChecks: Rule = ({ evidence: { checks = [] } }) =>
  checks.flatMap(({ command, limit }) =>
    limit
      ? notices(
          `${limit}-limit`,
          [`The check \`${command}\` reached its ${limit} limit.`],
          "Raise it under `limits` in repopilot.yaml.",
        )
      : [],
  );

const hiddenGap: Rule = ({ evidence: { hidden } }) => {
  const ran = hidden?.load_errors.length || hidden?.tests.some(({ outcome }) => outcome !== "skipped");
  if (!hidden || (ran && !gapIn(hidden, ""))) return [];
  const hint = "Their files must be named as the runner expects. `repopilot why-test-failed` shows more.";
  return notices("hidden-tests", [ran ? "The hidden tests did not finish." : "No hidden test ran."], hint);
};

/** Why the evidence cannot be used. A suite with a gap explains the rest, so it is named alone. */
export const missingEvidence: Rule = (sorted) => {
  const first = gaps(sorted);
  return first.length > 0
    ? first
    : [tampering, nothingRan, uncompiled, cutOffChecks, missingChecks, hiddenGap].flatMap((rule) => rule(sorted));
};
