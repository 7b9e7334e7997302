import { unique } from "../core/collections.js";
import type { Notice } from "../core/errors.js";
import type { Evidence } from "../core/evidence.js";
import type { Judgement, ProofOptions, TestSummary, Verdict } from "../core/proof.js";
import { lastLines, listed, plural } from "../core/text.js";
import { byCause } from "./causes.js";
import type { Compared, Kind } from "./compare.js";
import { gapIn, hasFailures } from "./gaps.js";

/** What reading the patch showed. */
export interface Reading {
  /** Reasons for a person to look: changed configuration, signs of gaming, weakened tests. */
  doubts: Notice[];
  warnings: Notice[];
  /** Dependencies that the patch changes and that were not installed. */
  uninstalled: string[];
}

export interface Findings {
  evidence: Evidence;
  compared: Compared[];
  reading: Reading;
  options: Pick<ProofOptions, "expect_fix" | "require_fix">;
}

/** The findings, with flaky tests and those that lack a dependency taken out of their kinds. */
interface Sorted extends Findings {
  of(kind: Kind): Compared[];
  flaky: Compared[];
  madeFlaky: Compared[];
  lacking: Compared[];
}

type Rule = (sorted: Sorted) => Notice[];

const MISSING_MODULE =
  /No module named|ImportError|Cannot find (module|package)|Failed to (resolve|load)|MODULE_NOT_FOUND|no required module|missing go\.sum|module lookup disabled|no matching package|failed to (download|select)|unresolved import|can't find crate|unlinked crate/;

const notices = (code: string, messages: readonly string[], hint: string) =>
  messages.map((message) => ({ code, message, hint }));
const wholeSuite = ({ suites }: Evidence) => suites.proposed ?? suites.frozen;
const ids = (tests: readonly Compared[]) => tests.map(({ id }) => id);
const SETTLE = "If that is meant, settle it with `repopilot approve`, or with --accept in CI.";

function sort(findings: Findings): Sorted {
  const reruns = new Map(findings.evidence.reruns.map((rerun) => [rerun.id, rerun]));
  const flaky = findings.compared.filter(
    ({ id }) => reruns.get(id)?.steady_on_base === false || reruns.get(id)?.steady_on_patch === false,
  );
  const lacksDependency = ({ kind, failure }: Compared) =>
    kind === "broken" && MISSING_MODULE.test(failure?.message ?? "");
  const lacking = findings.reading.uninstalled.length > 0 ? findings.compared.filter(lacksDependency) : [];
  const setAside = new Set([...flaky, ...lacking]);
  return {
    ...findings,
    of: (kind) => findings.compared.filter((test) => test.kind === kind && !setAside.has(test)),
    flaky,
    madeFlaky: flaky.filter(({ id, kind }) => kind === "broken" && reruns.get(id)?.steady_on_base),
    lacking,
  };
}

const missingEvidence: Rule = (sorted) => {
  const { suites, canaries } = sorted.evidence;
  const gaps = (["baseline", "frozen", "proposed"] as const).flatMap(
    (name) => (suites[name] && gapIn(suites[name], name)) ?? [],
  );
  if (gaps.length > 0) return gaps.filter((gap, index) => gaps.findIndex(({ code }) => code === gap.code) === index);
  const whole = wholeSuite(sorted.evidence);
  const usual = new Set([...suites.baseline.altered, ...(suites.control?.altered ?? [])]);
  const altered = unique([...suites.frozen.altered, ...whole.altered]).filter((path) => !usual.has(path));
  const fooled = unique(canaries.filter(({ outcome }) => outcome === "passed").map(({ file }) => file));
  const ranNothing = [suites.baseline, whole].every((suite) =>
    suite.tests.every(({ outcome }) => outcome === "skipped"),
  );
  return [
    ...notices(
      "tests-altered",
      altered.length > 0 ? [`The patched code changed ${listed(altered)} while the tests ran.`] : [],
      "Code under test must leave its tests alone.",
    ),
    ...notices(
      "canary-passed",
      fooled.length > 0 ? [`A test that must fail passed in ${listed(fooled)}.`] : [],
      "Something has disabled the runner or its assertions. Do not trust this patch's results.",
    ),
    ...(ranNothing && !commandBroke(sorted) && sorted.of("broken").length === 0 ? [noTests(sorted)] : []),
  ];
};

function noTests(sorted: Sorted): Notice {
  if (wholeSuite(sorted.evidence).exit_code_only) {
    const hint = "Have it write JUnit XML, and name that file with `junit` in repopilot.yaml.";
    return {
      code: "no-test-results",
      message: "The test command gives no per-test results, and an exit code proves no pass.",
      hint,
    };
  }
  const message = ["No test ran.", ...byCause(sorted.of("pre_existing"), "could not load", 1)].join(" ");
  return {
    code: "no-tests",
    message,
    hint: "Add a test that fails without the patch. `repopilot doctor` shows how tests are found.",
  };
}

/** The command went from green to red without blaming a test: a coverage gate, a crash at exit. */
function commandBroke({ evidence }: Sorted): boolean {
  const whole = wholeSuite(evidence);
  const ranTests = whole.tests.length > 0 || whole.exit_code_only === true;
  return evidence.suites.baseline.exit_code === 0 && whole.exit_code !== 0 && ranTests && !hasFailures(whole);
}

/** A whole ID, a file or class that holds the test, or its last names; with or without its parameters. */
export function namesTest(name: string, id: string): boolean {
  return [id, id.replace(/\[.*\]$/s, "")].some(
    (each) => each === name || each.startsWith(`${name}::`) || each.endsWith(`::${name}`),
  );
}

const failures: Rule = (sorted) => {
  const { options, evidence, compared } = sorted;
  const whole = wholeSuite(evidence);
  const broken = [
    ...notices(
      "broken-tests",
      byCause(sorted.of("broken"), "broken"),
      "Mend the patch. `repopilot why-test-failed` shows each failure.",
    ),
    ...notices(
      "command-fails",
      commandBroke(sorted)
        ? [
            `The test command exits 0 on the base and ${whole.exit_code} with the patch.\n${lastLines(whole.log, 8).slice(-1500)}`,
          ]
        : [],
      "Mend the patch.",
    ),
  ];
  // Without its dependencies the patch has had no chance to fix anything.
  if (sorted.lacking.length > 0) return broken;
  const isMet = (name: string) => {
    const named = (tests: readonly Compared[]) => tests.some(({ id }) => namesTest(name, id));
    return named(sorted.of("fixed")) && !named(sorted.of("pre_existing"));
  };
  const unmet = options.expect_fix
    .filter((name) => !isMet(name))
    .map((name) =>
      compared.some(({ id }) => namesTest(name, id)) ? `${name} is not fixed.` : `No test is called ${name}.`,
    );
  const mustFix = options.require_fix === "if-failing" ? hasFailures(evidence.suites.baseline) : options.require_fix;
  // A person decides on a rewritten test; sending it back as "nothing fixed" would teach evasion.
  const awaitsPerson = options.require_fix === "if-failing" && unsettled(sorted).length > 0;
  const fixesNothing =
    mustFix && !awaitsPerson && sorted.of("fixed").length === 0 && broken.length + unmet.length === 0;
  return [
    ...broken,
    ...notices("expected-fix-missing", unmet, "It must fail on the base and pass with the patch."),
    ...notices(
      "nothing-fixed",
      fixesNothing ? ["No test fails on the base and passes with the patch."] : [],
      "Fix a failing test, or bring one that fails without the patch.",
    ),
  ];
};

const unsettled: Rule = (sorted) => {
  const sentence = (tests: readonly Compared[], predicate: string) =>
    tests.length > 0 ? [`${plural(tests.length, "test")} ${predicate}: ${listed(ids(tests))}.`] : [];
  const lacking = sentence(sorted.lacking, `cannot run without ${listed(sorted.reading.uninstalled)}`);
  return [
    ...sorted.reading.doubts,
    ...notices("needs-dependencies", lacking, "If you trust them, run again with --allow-new-dependencies."),
    ...notices(
      "rewritten-tests",
      byCause(sorted.of("rewritten"), "of the base would fail, and the patch rewrites or drops the test"),
      SETTLE,
    ),
    ...notices("removed-tests", sentence([...sorted.of("removed"), ...sorted.of("vanished")], "removed"), SETTLE),
    ...notices("newly-skipped", sentence(sorted.of("skipped"), "newly skipped"), SETTLE),
    ...notices(
      "made-flaky",
      sentence(sorted.madeFlaky, "made flaky"),
      "It is steady on the base. Look for a race or a random choice in the patch.",
    ),
  ];
};

/** The first verdict with a reason wins, so the order here is the order in the manual. */
const obstacles: ReadonlyArray<readonly [Verdict, Rule]> = [
  ["INCONCLUSIVE", missingEvidence],
  ["FAIL", failures],
  ["NEEDS_REVIEW", unsettled],
];

function summarise(sorted: Sorted): TestSummary {
  return {
    fixed: ids(sorted.of("fixed")),
    new_api: ids(sorted.of("fixed").filter(({ failure, between }) => between?.[0] === "control" && failure?.loadError)),
    broken: ids(sorted.of("broken")),
    pre_existing: ids(sorted.of("pre_existing")),
    flaky: ids(sorted.flaky),
    passed_count: wholeSuite(sorted.evidence).tests.filter(({ outcome }) => outcome === "passed").length,
  };
}

function warningsOf({ reading, evidence }: Sorted, tests: TestSummary): Notice[] {
  const unguarded = unique(
    evidence.canaries.filter(({ outcome }) => outcome !== "failed" && outcome !== "passed").map(({ file }) => file),
  );
  const some = (items: readonly string[], sentence: string) =>
    items.length > 0 ? [`${sentence}: ${listed(items)}.`] : [];
  return [
    ...reading.warnings,
    ...notices(
      "flaky-tests",
      some(tests.flaky, "These tests waver, and count as neither fixed nor broken"),
      "Steady them to make them evidence.",
    ),
    ...notices(
      "no-canary",
      some(unguarded, "No canary could run in"),
      "A patch that disables these files' assertions is less sure to be caught.",
    ),
  ];
}

export function judge(findings: Findings): Judgement {
  const sorted = sort(findings);
  const tests = summarise(sorted);
  const warnings = warningsOf(sorted, tests);
  for (const [verdict, rule] of obstacles) {
    const reasons = rule(sorted);
    if (reasons.length > 0) return { verdict, assurance: "ASSURANCE_NONE", reasons, warnings, tests };
  }
  const hasOldFailures = tests.pre_existing.length > 0;
  const verdict =
    tests.fixed.length === 0 ? "NO_REGRESSION" : hasOldFailures ? "PASS_WITH_PRE_EXISTING_FAILURES" : "PASS";
  const isPartial = hasOldFailures || warnings.length > 0;
  return { verdict, assurance: isPartial ? "ASSURANCE_PARTIAL" : "ASSURANCE_FULL", reasons: [], warnings, tests };
}
