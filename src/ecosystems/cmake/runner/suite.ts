// One run of a CMake project's tests, from configuring to results.
import { posix } from "node:path";
import type { Report } from "../../../core/evidence.js";
import { escapeRegExp } from "../../../core/text.js";
import { textsOf } from "../../../git/tree-files.js";
import { MESSAGE_LIMIT, merged, resultOfExit } from "../../../project/results/reports.js";
import type { RunOptions, Selection, Session } from "../../../project/runner.js";
import { freshOutput, type Word } from "../../../project/shell/calls.js";
import { isTestSource, SOURCE, SOURCE_OR_HEADER } from "../sources.js";
import { type Build, builtAmong, compile, configure, type Target, testSourcesOf } from "./build.js";
import { type ListedTest, listTests, runTests, type TestRun } from "./ctest.js";
import { type Program, programsOf } from "./programs.js";

/** With one of these, a test's outcome is not what its program says. */
const JUDGED_BY_CTEST = /^(WILL_FAIL|PASS_REGULAR_EXPRESSION)$/;

export interface Suite extends Build {
  /** The project's flags that choose tests, and those that say how they run. */
  choosing: Word[];
  running: Word[];
}

interface Job {
  test: ListedTest;
  program?: Program;
  /** Where the program may write its results. Left out if only its exit code counts. */
  report?: string;
  /** It has no arguments of the project's own, so it has no reason to run no test. */
  isPlain?: boolean;
}

/** Undefined if the selection leaves the test out. */
function jobOf(test: ListedTest, programs: readonly Program[], selection?: Selection): Job | undefined {
  const { command = [], properties } = test;
  const program = programs.find(({ target }) => command.includes(target.artifact ?? ""));
  const isFixture = properties.some(({ name }) => /^FIXTURES_(SETUP|CLEANUP)$/.test(name));
  const chosen = isFixture ? undefined : selection;
  if (chosen && !program?.target.linked.some((path) => chosen.files.includes(path))) return undefined;
  const framework = program?.framework;
  if (!framework || properties.some(({ name, value }) => JUDGED_BY_CTEST.test(name) && value)) return { test, program };
  const args = command.slice(command.indexOf(program.target.artifact ?? "") + 1);
  const { ids, canary } = chosen ?? {};
  const only = framework.namedBy(args);
  if (chosen && only && !(canary && only.includes(canary))) {
    const { id, file } = program.placeOf(only);
    if (!(ids ? ids.includes(id) : chosen.files.includes(file))) return undefined;
  }
  const nameIn = (id: string) =>
    id
      .split("::")
      .map((_, at, parts) => parts.slice(at).join("::"))
      .find((name) => program.placeOf(name).id === id);
  const names = ids?.flatMap((id) => nameIn(id) ?? []) ?? [];
  const wanted = names.length > 0 ? [...names, ...(canary ? [`*${canary}*`] : [])] : undefined;
  const report = freshOutput();
  const added = framework.start(args, report, wanted);
  if (!added) return { test, program };
  const isPlain = (args.length === 0 || only !== undefined) && program.files.length > 0;
  return { test: { ...test, command: [...command, ...added] }, program, report, isPlain };
}

async function reportOf(session: Session, job: Job, { status, lines }: TestRun): Promise<Partial<Report>> {
  const { test, program, report } = job;
  const output = lines.join("\n").slice(-MESSAGE_LIMIT);
  const file = program?.file ?? `(${test.name})`;
  const whole = resultOfExit(program ? `${file}::(${test.name})` : file, file, {
    code: Number(status === "failed"),
    output,
  });
  const { cases, isWhole } = (report && program?.framework?.read(lines, await session.read(report))) || { cases: [] };
  if (!program || !report || (cases.length === 0 && (isWhole || !job.isPlain || status === "skipped")))
    return { tests: status === "skipped" ? [] : [whole] };
  const tests = cases.map(({ name, outcome, message = outcome === "unfinished" ? output : undefined }) => ({
    ...program.placeOf(name),
    outcome: outcome === "unfinished" ? ("failed" as const) : outcome,
    message,
  }));
  const isCutOff = !isWhole && cases.every(({ outcome }) => outcome !== "unfinished");
  if (status !== "failed") return isWhole ? { tests } : { unfinished: [file] };
  if (isCutOff && job.isPlain)
    return { tests, load_errors: program.files.map((each) => ({ file: each, message: output })) };
  // A leak or a crash at exit is no test's.
  return { tests: tests.some(({ outcome }) => outcome === "failed") ? tests : [...tests, whole] };
}

/** The programs of the selected files, and the others that tests may start. Undefined for all. */
async function targetsFor(
  session: Session,
  all: readonly Target[],
  { files }: Selection,
): Promise<Target[] | undefined> {
  const programs = all.filter(({ isProgram }) => isProgram);
  if (!files.every((file) => programs.some(({ linked }) => linked.includes(file)))) return undefined;
  const helpers = await builtAmong(
    session,
    all.filter(({ linked }) => !linked.some(isTestSource)),
  );
  return [...new Set([...programs.filter(({ linked }) => linked.some((path) => files.includes(path))), ...helpers])];
}

/** A source file may also be included by another. */
async function uncompiledAmong(
  { files }: Session,
  all: readonly Target[],
  changed: readonly string[],
): Promise<string[]> {
  const loose = changed.filter(
    (path) => SOURCE.test(path) && files.has(path) && !all.some(({ sources }) => sources.includes(path)),
  );
  const code = await textsOf(files, loose.length > 0 ? files.paths.filter((path) => SOURCE_OR_HEADER.test(path)) : []);
  return loose.filter((path) => {
    const included = new RegExp(`#\\s*include.*["</]${escapeRegExp(posix.basename(path))}`);
    return !code.some(({ text }) => included.test(text));
  });
}

export async function runSuite(session: Session, suite: Suite, selection?: Selection, options: RunOptions = {}) {
  const all = await configure(session, suite);
  if (typeof all === "string") return merged([{ load_errors: [{ file: "", message: all }] }]);
  const wanted = selection && (await targetsFor(session, all, selection));
  let unbuilt = suite.options && (await compile(session, suite, all, wanted));
  let listed = await listTests(session, suite, suite.choosing);
  let built = await builtAmong(session, wanted ?? all);
  // Some projects keep their tests out of the default target.
  const apart = all.filter((each) => each.isProgram && !built.includes(each) && testSourcesOf(each).length > 0);
  if (suite.options && !wanted && !unbuilt && apart.length > 0 && listed?.some(({ command }) => !command)) {
    unbuilt = await compile(session, suite, all, apart);
    [listed, built] = [await listTests(session, suite, suite.choosing), await builtAmong(session, all)];
  }
  if (!listed) return undefined;
  const programs = await programsOf(session, built, all);
  const jobs = listed
    .filter(({ command }) => command || !unbuilt)
    .flatMap((test) => jobOf(test, programs, wanted && selection) ?? []);
  const runs = await runTests(
    session,
    suite,
    jobs.map(({ test }) => test),
    suite.running,
  );
  if (runs.some(({ status }) => !status)) return undefined;
  const reports: Partial<Report>[] = [unbuilt ?? {}];
  for (const [index, job] of jobs.entries()) reports.push(await reportOf(session, job, runs[index] ?? { lines: [] }));
  return merged([
    ...reports,
    { uncompiled: options.changed && (await uncompiledAmong(session, all, options.changed)) },
  ]);
}
