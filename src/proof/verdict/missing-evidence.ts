import { unique } from "../../core/collections.js";
import { isFooled } from "../../core/evidence.js";
import { listed } from "../../core/text.js";
import { gapIn, gapsIn } from "../gaps.js";
import { byCause } from "./causes.js";
import { commandBroke } from "./failures.js";
import { about, notices, type Rule } from "./findings.js";

const gaps: Rule = ({ evidence: { suites } }) => {
  const found = gapsIn(suites);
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

const noTests: Rule = (sorted) => {
  const ranNothing = [sorted.evidence.suites.baseline, sorted.whole].every(({ tests }) =>
    tests.every(({ outcome }) => outcome === "skipped"),
  );
  if (!ranNothing || commandBroke(sorted) || sorted.of("broken").length + sorted.lacking.length > 0) return [];
  if (sorted.whole.exit_code_only) {
    const hint = "Have it write JUnit XML, and name that file with `junit` in repopilot.yaml.";
    return notices(
      "no-test-results",
      ["The test command gives no per-test results, and an exit code proves no pass."],
      hint,
    );
  }
  const message = ["No test ran.", ...byCause(sorted.of("pre_existing"), "could not load", 1)].join(" ");
  return notices(
    "no-tests",
    [message],
    "Add a test that fails without the patch. `repopilot doctor` shows how tests are found.",
  );
};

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
  return first.length > 0 ? first : [tampering, noTests, cutOffChecks, hiddenGap].flatMap((rule) => rule(sorted));
};
