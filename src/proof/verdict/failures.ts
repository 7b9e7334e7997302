import { namesTest } from "../../core/evidence.js";
import { endOfLog, plural } from "../../core/text.js";
import type { Compared } from "../compare.js";
import { hasFailures } from "../gaps.js";
import { byCause } from "./causes.js";
import { notices, type Rule, type Sorted } from "./findings.js";

/** The command went from green to red without blaming a test: a coverage gate, a crash at exit. */
export function commandBroke({ evidence, whole }: Sorted): boolean {
  const ranTests = whole.tests.length > 0 || whole.exit_code_only === true;
  return evidence.suites.baseline.exit_code === 0 && whole.exit_code !== 0 && ranTests && !hasFailures(whole);
}

const breakage: Rule = (sorted) => {
  const { whole, evidence, inspection } = sorted;
  const command = `The test command exits 0 on the base and ${whole.exit_code} with the patch.\n${endOfLog(whole.log)}`;
  // A type checker cannot find a dependency that was not installed.
  const checks =
    inspection.uninstalled.length > 0
      ? []
      : (evidence.checks ?? []).filter(({ base_exit_code }) => base_exit_code === 0);
  return [
    ...notices(
      "broken-tests",
      byCause(sorted.of("broken"), "broken"),
      "Mend the patch. `repopilot why-test-failed` shows each failure.",
    ),
    ...notices("command-fails", commandBroke(sorted) ? [command] : [], "Mend the patch."),
    ...notices(
      "check-broken",
      checks.map(
        (check) => `\`${check.command}\` passes on the base and fails with the patch.\n${endOfLog(check.log)}`,
      ),
      "Mend the patch.",
    ),
  ];
};

const hiddenFailures: Rule = ({ evidence: { hidden } }) => {
  const count = hidden
    ? hidden.load_errors.length + hidden.tests.filter(({ outcome }) => outcome === "failed").length
    : 0;
  const hint = "`repopilot why-test-failed` shows them to you. Keep them from the patch's author.";
  return notices("hidden-tests", count > 0 ? [`${plural(count, "hidden test")} failed.`] : [], hint);
};

const unmetExpectations: Rule = (sorted) => {
  const isNamed = (name: string, tests: readonly Compared[]) => tests.some(({ id }) => namesTest(name, id));
  const unmet = sorted.options.expect_fix
    .filter((name) => !isNamed(name, sorted.of("fixed")) || isNamed(name, sorted.of("pre_existing")))
    .map((name) => (isNamed(name, sorted.compared) ? `${name} is not fixed.` : `No test is called ${name}.`));
  return notices("expected-fix-missing", unmet, "It must fail on the base and pass with the patch.");
};

const nothingFixed: Rule = (sorted) => {
  const { require_fix } = sorted.options;
  const mustFix = require_fix === "if-failing" ? hasFailures(sorted.evidence.suites.baseline) : require_fix;
  if (!mustFix || sorted.of("fixed").length > 0) return [];
  return notices(
    "nothing-fixed",
    ["No test fails on the base and passes with the patch."],
    "Fix a failing test, or bring one that fails without the patch.",
  );
};

export const failures: Rule = (sorted) => {
  const broken = [...breakage(sorted), ...hiddenFailures(sorted)];
  // Without its dependencies the patch has had no chance to fix anything.
  if (sorted.lacking.length > 0) return broken;
  const reasons = [...broken, ...unmetExpectations(sorted)];
  return reasons.length > 0 ? reasons : nothingFixed(sorted);
};
