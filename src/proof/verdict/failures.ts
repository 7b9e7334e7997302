import { hasFailures, namesTest } from "../../core/evidence.js";
import { endOfLog, plural } from "../../core/text.js";
import type { Compared } from "../compare.js";
import { failureNotices } from "./causes.js";
import { brokenCommands } from "./endings.js";
import { notices, type Rule } from "./findings.js";

const breakage: Rule = (sorted) => {
  const { evidence, inspection } = sorted;
  // A type checker cannot find a dependency that was not installed.
  const checks =
    inspection.uninstalled.length > 0
      ? []
      : (evidence.checks ?? []).filter(({ base_exit_code, is_dropped }) => base_exit_code === 0 && !is_dropped);
  return [
    ...failureNotices(
      "broken-tests",
      sorted.of("broken"),
      "broken",
      "Mend the patch. `repopilot why-test-failed` shows each failure.",
    ),
    ...notices("command-fails", brokenCommands(sorted), "Mend the patch."),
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
    .filter(
      (name) =>
        !isNamed(name, sorted.of("fixed")) || isNamed(name, [...sorted.of("pre_existing"), ...sorted.of("never_ran")]),
    )
    .map((name) => (isNamed(name, sorted.compared) ? `${name} is not fixed.` : `No test is called ${name}.`));
  return notices("expected-fix-missing", unmet, "It must fail on the base and pass with the patch.");
};

const nothingFixed: Rule = (sorted) => {
  const { require_fix } = sorted.options;
  const { baseline } = sorted.evidence.suites;
  // A step that gives only an exit code can never be shown fixed.
  const fixable = { ...baseline, tests: baseline.tests.filter(({ exit_code }) => exit_code === undefined) };
  const mustFix = require_fix === "if-failing" ? hasFailures(fixable) : require_fix;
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
