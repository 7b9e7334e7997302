// Runs a plan's steps in order, as one command.
import { groupBy, unique } from "../core/collections.js";
import type { LoadError, Report, StepEnding, TestResult } from "../core/evidence.js";
import { isWithin, joinPaths } from "../core/paths.js";
import { inFolder } from "../core/shell.js";
import { endOfLog } from "../core/text.js";
import { oncePerSession, runBuild, runBuilds } from "./builds.js";
import { inStep, ownersOf } from "./combined-runner.js";
import { type Ecosystem, isCodeOf } from "./ecosystem.js";
import { isTestStep, type Step, type TestStep } from "./plan.js";
import { merged, resultOfExit } from "./results/reports.js";
import { endingOf, runStep, type StepRun } from "./run-step.js";
import type { RunOptions, Selection, Session, TestCommand } from "./runner.js";

/** Steps that come from one project's command. The builds of one are nothing to another. Folders are from the top one. */
export type StepGroup = readonly Step[];

interface Schedule {
  ecosystems: readonly Ecosystem[];
  groups: readonly StepGroup[];
  all: readonly Step[];
  tests: readonly TestStep[];
}

/** The ID, and the file, of a step that stands as one test. */
function nameOf({ tests }: Schedule, step: TestStep): string {
  const plain = ({ folder, argv }: TestStep) => joinPaths(folder, `(${argv.join(" ").replace(/\/|::|\s+/g, " ")})`);
  const earlier = tests
    .slice(0, tests.indexOf(step))
    .filter((each) => each.kind === "exit-code" && plain(each) === plain(step));
  return earlier.length > 0 ? `${plain(step)} #${earlier.length + 1}` : plain(step);
}

export function isPlainStep({ id, file }: Pick<TestResult, "id" | "file">): boolean {
  return id === file && /\(.*\)( #\d+)?$/s.test(id);
}

/** A step's share of a selection: "none", or undefined if it must run whole. */
function shareOf(schedule: Schedule, step: TestStep, selection: Selection): Selection | "none" | undefined {
  const { ecosystems, all, tests } = schedule;
  const names = tests.filter(({ kind }) => kind === "exit-code").map((each) => nameOf(schedule, each));
  const paths = selection.files.filter((file) => !names.includes(file));
  const ranIn = groupBy(selection.ranIn ?? [], ([file]) => file);
  const possible = (file: string) => ownersOf(ecosystems, tests, file);
  const known = (file: string) => possible(file).filter((each) => ranIn.get(file)?.some(([, at]) => all[at] === each));
  const owners = (file: string) => (known(file).length > 0 ? known(file) : possible(file));
  if (step.kind === "exit-code") {
    const mayRunThem = paths.some((file) => owners(file).includes(step));
    return mayRunThem || selection.hasPlainSteps || selection.files.includes(nameOf(schedule, step))
      ? undefined
      : "none";
  }
  const files = paths.filter((file) => owners(file).includes(step));
  // Of two runners in one folder, neither may be given the other's files.
  const isInDoubt = (file: string) => possible(file).length > 1 && known(file).length === 0;
  if (paths.some((file) => possible(file).length === 0) || files.some(isInDoubt)) return undefined;
  if (files.length === 0) return "none";
  const owned = new Set(files);
  const own = (ids?: string[]) =>
    ids?.filter((id) => owned.has(id.split("::", 1)[0] ?? "")).map((id) => inStep(step, id));
  return {
    ...selection,
    files: files.map((file) => inStep(step, file)),
    ids: own(selection.ids),
    leftOut: own(selection.leftOut),
    ranIn: undefined,
  };
}

/** Among several steps, one that dies without a report loses its own tests only. One that exits 0 voids the suite. */
function reportOf(schedule: Schedule, step: TestStep, { report, exit }: StepRun): Report | undefined {
  if (exit.limit || schedule.tests.length === 1) return report;
  const name = nameOf(schedule, step);
  if (step.kind === "exit-code") return merged([{ tests: [resultOfExit(name, name, exit)] }]);
  if (report || exit.code === 0) return report;
  const message = `${step.runner.name} ended (exit ${exit.code}) without a whole report.\n${endOfLog(exit.output)}`;
  return merged([{ load_errors: [{ file: step.folder, message }] }]);
}

function markedWith(step: number, report: Report): Report {
  return {
    ...report,
    tests: report.tests.map((test) => ({ ...test, step })),
    load_errors: report.load_errors.map((error) => ({ ...error, step })),
  };
}

/** A file is uncompiled if every step that could have compiled it says so. */
function uncompiledIn(runs: ReadonlyArray<readonly [TestStep, Report]>): string[] {
  const claims = runs.flatMap(([step, { uncompiled = [] }]) => uncompiled.map((path) => ({ step, path })));
  const isAgreed = ({ step, path }: (typeof claims)[number]) =>
    runs.every(
      ([other, report]) =>
        other.runner !== step.runner || other.folder !== step.folder || report.uncompiled?.includes(path),
    );
  return unique(claims.filter(isAgreed).map(({ path }) => path));
}

async function runSchedule(schedule: Schedule, session: Session, selection?: Selection, options?: RunOptions) {
  const { groups, all, tests } = schedule;
  const failure = await runBuilds(session);
  if (failure) return merged([{ load_errors: [failure] }]);
  const runs: [TestStep, Report][] = [];
  const endings: StepEnding[] = [];
  const shares = new Map(tests.map((step) => [step, selection && shareOf(schedule, step, selection)]));
  const isSelected = (step: Step) => isTestStep(step) && shares.get(step) !== "none";
  const hasFailed = () => runs.some(([, report]) => report.tests.some(({ outcome }) => outcome === "failed"));
  for (const group of groups) {
    const unbuilt: LoadError[] = [];
    for (const step of group.slice(0, group.findLastIndex(isSelected) + 1)) {
      if (options?.bail && hasFailed()) break;
      const blocker = unbuilt.find(({ file }) => isWithin(step.folder, file));
      if (!isTestStep(step)) {
        const failed =
          step.kind === "build" && !blocker && (await runBuild(session, inFolder(step.folder, step.line), step));
        if (failed) unbuilt.push({ ...failed, file: step.folder });
        continue;
      }
      const share = shares.get(step);
      if (share === "none" && !step.prepares) continue;
      const index = all.indexOf(step);
      const mark = (report: Report) => (tests.length > 1 ? markedWith(index, report) : report);
      if (blocker) {
        runs.push([step, mark(merged([{ load_errors: [{ ...blocker, file: step.folder }] }]))]);
        continue;
      }
      const changed = options?.changed?.filter((path) => ownersOf(schedule.ecosystems, tests, path).includes(step));
      const start = () => runStep(step, session, share === "none" ? undefined : share, { ...options, changed });
      const run = await (step.prepares ? oncePerSession(session, step, start) : start());
      const report = reportOf(schedule, step, run);
      if (!report || report.exit_code_only) return report;
      runs.push([step, mark(report)]);
      if (step.kind === "per-test") endings.push({ step: index, ...endingOf(step, report, run.exit) });
    }
    // The project's own command stops at such a build, even if no test below its folder needs it.
    const unanswered = unbuilt.filter(
      ({ file }) => !group.some((step) => isSelected(step) && isWithin(step.folder, file)),
    );
    const [first] = group.filter(isTestStep);
    if (first && unanswered.length > 0) runs.push([first, merged([{ load_errors: unanswered }])]);
  }
  return { ...merged(runs.map(([, report]) => report)), uncompiled: uncompiledIn(runs), endings };
}

async function prepare({ all }: Schedule, session: Session): Promise<LoadError | undefined> {
  let failure = await runBuilds(session);
  for (const step of all) {
    if (failure) break;
    if (step.kind === "build") failure = await runBuild(session, inFolder(step.folder, step.line), step);
    else if (isTestStep(step) && step.prepares) await oncePerSession(session, step, () => runStep(step, session));
  }
  return failure;
}

export function combinedCommand(
  ecosystems: readonly Ecosystem[],
  groups: readonly StepGroup[],
  why: string,
): TestCommand {
  const all = groups.flat();
  const tests = all.filter(isTestStep);
  const schedule = { ecosystems, groups, all, tests };
  const lines = tests.map(({ folder, argv }) => (folder === "" ? argv : [`(in ${folder})`, ...argv]));
  const collects = (path: string) =>
    tests.some((step) => !step.prepares && isWithin(path, step.folder) && step.collects(inStep(step, path)));
  const hasInlineTests = (path: string) =>
    ownersOf(ecosystems, tests, path).some(
      ({ graft, runner }) =>
        (graft ?? runner.graft) && ecosystems.some((each) => each.name === runner.ecosystem && isCodeOf(each, path)),
    );
  return {
    argv: lines.flatMap((words, index) => (index > 0 ? ["&&", ...words] : words)),
    why,
    collects,
    mayHoldTests: (path) => collects(path) || hasInlineTests(path),
    prepare: (session) => prepare(schedule, session),
    run: (session, selection, options) => runSchedule(schedule, session, selection, options),
  };
}
