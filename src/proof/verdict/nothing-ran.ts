// A suite whose tests did not run shows no regression, whatever the patch did.
import { groupBy, unique } from "../../core/collections.js";
import type { Suite, TestResult } from "../../core/evidence.js";
import type { Compared } from "../compare.js";
import { lookupIn } from "../outcomes.js";
import { byCause, causeOf } from "./causes.js";
import { brokenCommands } from "./endings.js";
import { lacksDependency, notices, type Rule, type Sorted } from "./findings.js";
import { remedyFor } from "./remedies.js";

const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|connection refused|(could not|can't|cannot|failed to|unable to) connect|name resolution|network is unreachable|no such host|is the server running|could not translate host/i;
const SKIPPED_FOR_A_SERVICE =
  /database|\bdb\b|postgres|mysql|mariadb|redis|mongo|elasticsearch|rabbitmq|kafka|docker|connect|\bserver\b|network|\bdsn\b|_(URL|URI|DSN|HOST)\b/i;
const ASSERTION = /assert|expect|\bwant|^Failed\b/i;
const SHARED_BY = 2;

function couldNotRun({ failure }: Compared): boolean {
  const message = failure?.message ?? "";
  return Boolean(failure?.loadError || failure?.in_setup) || UNREACHABLE.test(message) || lacksDependency(message);
}

/** An error that is no assertion's and that many tests share comes from their surroundings, whatever its words. */
function stuckAmong(failing: readonly Compared[]): Compared[] {
  return [...groupBy(failing, ({ failure }) => causeOf(failure?.message))].flatMap(([cause, tests]) =>
    tests.length >= SHARED_BY && cause !== "" && !ASSERTION.test(cause) ? tests : tests.filter(couldNotRun),
  );
}

/** Tests that are skipped on both sides for want of a service, each as if that were its failure. */
function skippedForService({ evidence, whole }: Sorted): Compared[] {
  const inBaseline = lookupIn(evidence.suites.baseline);
  return whole.tests
    .filter(
      (test) =>
        test.outcome === "skipped" &&
        SKIPPED_FOR_A_SERVICE.test(test.message ?? "") &&
        inBaseline(test).outcome === "skipped",
    )
    .map((test) => ({ id: test.id, file: test.file, kind: "unchanged", failure: test }));
}

function remedyOf(tests: readonly Compared[]): string {
  const lacksServer = tests.some(
    ({ failure }) => failure?.outcome === "skipped" || UNREACHABLE.test(failure?.message ?? ""),
  );
  return remedyFor(
    tests.slice(0, 20).map(({ failure }) => failure?.message ?? ""),
    lacksServer,
  );
}

const ran = ({ outcome, exit_code }: TestResult) => outcome !== "skipped" && exit_code === undefined;

/** A file that does not load counts for as many tests as the others have on average. */
function mostCouldNotRun(whole: Suite, stuck: readonly Compared[]): boolean {
  const stuckIds = new Set(stuck.map(({ id }) => id));
  const others = whole.tests.filter((test) => ran(test) && !stuckIds.has(test.id)).length;
  const perFile = Math.max(1, whole.tests.length / Math.max(1, unique(whole.tests.map(({ file }) => file)).length));
  return stuck.reduce((sum, { failure }) => sum + (failure?.loadError ? perFile : 1), 0) > others;
}

/** Other packages' tests do not speak for the one that the patch changes. */
function failingNearChange({ evidence: { plan, suites }, whole, of }: Sorted): Compared[] {
  const near = plan?.steps.flatMap((step, index) => (step.tests_changed_code ? [index] : [])) ?? [];
  const folderOf = (step = -1) => plan?.steps[step]?.folder;
  const passing = new Set(
    [...suites.baseline.tests, ...whole.tests].filter(({ outcome }) => outcome === "passed").map(({ step }) => step),
  );
  const silent = near.filter((step) => !near.some((other) => folderOf(other) === folderOf(step) && passing.has(other)));
  return of("pre_existing").filter((test) => silent.includes(test.step ?? -1) && couldNotRun(test));
}

export const nothingRan: Rule = (sorted) => {
  const { evidence, whole, of, options } = sorted;
  if (brokenCommands(sorted).length + of("broken").length + sorted.lacking.length > 0) return [];
  const both = [...evidence.suites.baseline.tests, ...whole.tests];
  if (
    whole.exit_code_only ||
    (both.length > 0 && both.every(({ exit_code }) => exit_code !== undefined) && whole.load_errors.length === 0)
  ) {
    const hint = "Have it write JUnit XML, and commit a repopilot.yaml with:\ntest: THAT COMMAND\njunit: report.xml";
    return notices(
      "no-test-results",
      ["The test command gives no per-test results, and an exit code proves no pass."],
      hint,
    );
  }
  // Tests that ran and failed are evidence enough that a fix which was asked for is missing.
  const asksForFix = Boolean(options.require_fix) || options.expect_fix.length > 0;
  const isUnfixed = asksForFix && of("fixed").length === 0;
  const failing = isUnfixed ? of("pre_existing").filter(couldNotRun) : stuckAmong(of("pre_existing"));
  const stuck = [...failing, ...skippedForService(sorted)];
  if (!both.some(ran)) {
    const message = ["No test ran.", ...byCause(stuck, "could not load", 1)].join(" ");
    return notices(
      "no-tests",
      [message],
      stuck.length > 0
        ? remedyOf(stuck)
        : "Add a test that fails without the patch. `repopilot doctor` shows how tests are found.",
    );
  }
  const explained = (start: string, tests: readonly Compared[], predicate: string) =>
    notices("tests-cannot-run", [[start, ...byCause(tests, predicate, 1)].join(" ")], remedyOf(tests));
  if (mostCouldNotRun(whole, stuck)) return explained("Most tests cannot run on either side.", stuck, "could not run");
  const near = failingNearChange(sorted);
  if (near.length > 0)
    return explained("No test of the changed package can run on either side.", near, "could not run");
  const nonePasses = !both.some(({ outcome }) => outcome === "passed") && of("pre_existing").length > 0;
  return nonePasses && !asksForFix ? explained("No test passes on either side.", of("pre_existing"), "failed") : [];
};
