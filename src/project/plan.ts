// What a test command comes down to: steps in order, and what is left out.
import type { Omission } from "../core/evidence.js";
import { joinPaths } from "../core/paths.js";
import type { Codebase, Purpose } from "./ecosystem.js";
import { filesBehindArguments, filesReadBy } from "./files-read.js";
import { exitCodeRun, looksLikeTest, plainRunner } from "./plain-runner.js";
import { purposeOf } from "./purposes.js";
import type { Change, Invocation, Runner } from "./runner.js";
import { type Call, lineOf, startIn, textsIn } from "./shell/calls.js";
import { callsIn, recognised } from "./shell/follow.js";

/** A shell line. A `check` is run apart from the suites, since the base's tests need not fit the patch's types. */
export interface LineStep {
  kind: "build" | "check";
  folder: string;
  line: string;
}

/** One runner in one folder. */
export interface TestStep extends Omit<Invocation, "loads" | "widenedFor"> {
  kind: "per-test" | "exit-code";
  folder: string;
  runner: Runner;
  argv: string[];
  /** The step as a person would type it. */
  line: string;
  /** Later steps may need what it does, so it runs even when it is not selected. */
  prepares?: boolean;
  /** A step like this one that also compiles these changes, if this one would not. Their paths are from its folder. */
  variantFor?(changes: readonly Change[]): Promise<TestStep | undefined>;
}

export type Step = LineStep | TestStep;

/** Folders and paths are from the repository's root. */
export interface TestPlan {
  steps: Step[];
  omissions: Omission[];
  /** Files that count whole as configuration. */
  reads: string[];
  /** The lines that it was made from. */
  commands: { folder: string; line: string }[];
}

const LEFT_OUT: Partial<Record<Purpose, Omit<Omission, "what">>> = {
  lint: { why: "It is a linter. List it under `checks` in repopilot.yaml to run it.", is_test: false },
  coverage: { why: "It measures coverage, and runs no test.", is_test: false },
  container: { why: "It needs Docker, which tests cannot reach.", is_test: true },
  browser: { why: "It needs a browser.", is_test: true },
};

export const isTestStep = (step: Step): step is TestStep => step.kind === "per-test" || step.kind === "exit-code";
export const hasResults = ({ steps }: Pick<TestPlan, "steps">) => steps.some(({ kind }) => kind === "per-test");
export const placed = (folder: string, what: string) => (folder === "" ? what : `${what} (in ${folder})`);

export function joinedPlans(plans: readonly Partial<TestPlan>[]): TestPlan {
  return {
    steps: plans.flatMap(({ steps = [] }) => steps),
    omissions: plans.flatMap(({ omissions = [] }) => omissions),
    reads: plans.flatMap(({ reads = [] }) => reads),
    commands: plans.flatMap(({ commands = [] }) => commands),
  };
}

/** The call as written, with the variables that it inherited. */
const asWritten = (call: Call) => lineOf({ ...call, launcher: [] }, [{ text: call.line, raw: call.line }]);

async function exitCodePlan(codebase: Codebase, call: Call, prepares = false): Promise<Partial<TestPlan>> {
  const step: TestStep = {
    kind: "exit-code",
    folder: call.folder,
    runner: plainRunner(codebase.ecosystems),
    argv: [call.line],
    line: asWritten(call),
    collects: looksLikeTest,
    run: exitCodeRun(asWritten(call)),
    prepares,
  };
  return { steps: [step], reads: await filesReadBy(codebase, call) };
}

/** A line that runs as written. With `run`, which reads its report, it has per-test results. */
export async function planAsWritten(
  codebase: Codebase,
  folder: string,
  line: string,
  run?: Invocation["run"],
): Promise<TestPlan> {
  const plan = joinedPlans([await exitCodePlan(codebase, { ...startIn(folder), words: [], line })]);
  const steps = plan.steps.map((step): Step => (run && isTestStep(step) ? { ...step, kind: "per-test", run } : step));
  return { ...plan, steps, commands: [{ folder, line }] };
}

function perTestStep(codebase: Codebase, call: Call, runner: Runner, invocation: Invocation): TestStep {
  const { loads: _loads, widenedFor, ...own } = invocation;
  return {
    ...own,
    kind: "per-test",
    folder: call.folder,
    runner,
    argv: textsIn([...call.variables, ...call.launcher, ...call.words]),
    line: lineOf(call, call.words),
    async variantFor(changes) {
      const words = await widenedFor?.(changes);
      const known = words && (await recognised(codebase, { ...call, words }));
      // Warming it would give each patch an environment of its own.
      return known && perTestStep(codebase, { ...call, words }, runner, { ...known.invocation, warm: undefined });
    },
  };
}

export async function planOf(codebase: Codebase, folder: string, line: string): Promise<TestPlan> {
  const plan = await planOfCalls(codebase, await callsIn(codebase, line, startIn(folder)));
  return { ...plan, commands: [{ folder, line }] };
}

/** With `mayFail`, a build that fails does not keep the tests from running. */
export async function planOfCalls(
  codebase: Codebase,
  all: readonly Call[],
  { mayFail = false } = {},
): Promise<TestPlan> {
  const calls = await Promise.all(
    all.map(async (call) => ({
      call,
      purpose: purposeOf(codebase.ecosystems, call),
      known: await recognised(codebase, call),
    })),
  );
  const lastTest = calls.findLastIndex(({ known, purpose }) => known || purpose === "test");
  const parts = calls.map(async ({ call, purpose, known }, index): Promise<Partial<TestPlan>[]> => {
    const omitted = (what: string, reason = LEFT_OUT[purpose]) =>
      reason ? [{ omissions: [{ what: placed(call.folder, what), ...reason }] }] : [];
    const inherited = [
      { reads: call.reads },
      ...(call.coverageGate ? omitted(call.coverageGate, LEFT_OUT.coverage) : []),
    ];
    if (known) {
      const step = perTestStep(codebase, call, known.runner, known.invocation);
      const { loads = [], omissions } = known.invocation;
      const own = {
        steps: [step],
        omissions,
        reads: [...loads.map((path) => joinPaths(call.folder, path)), ...(await filesBehindArguments(codebase, call))],
      };
      return [...inherited, own, ...(call.feedsOutput ? [await exitCodePlan(codebase, call, index < lastTest)] : [])];
    }
    if (purpose === "test" || purpose === "chore" || (purpose === "build" && mayFail))
      return [...inherited, await exitCodePlan(codebase, call, purpose !== "test" && index < lastTest)];
    if (purpose !== "build" && purpose !== "check") return [...inherited, ...omitted(call.line)];
    // No test needs a build that comes after the last of them.
    const kind = index > lastTest ? "check" : purpose;
    return [...inherited, { steps: [{ kind, folder: call.folder, line: asWritten(call) }] }];
  });
  return joinedPlans((await Promise.all(parts)).flat());
}
