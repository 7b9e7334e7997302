import { posix } from "node:path";
import type { LoadError } from "../../../core/evidence.js";
import { isWithin } from "../../../core/paths.js";
import { textsOf } from "../../../git/tree-files.js";
import { MESSAGE_LIMIT, merged } from "../../../project/results/reports.js";
import type { KnownRunner, Session } from "../../../project/runner.js";
import {
  type Call,
  execCall,
  flagsAndOperands,
  freshOutput,
  lineOf,
  programOf,
  textsIn,
  type Word,
  withoutFlags,
} from "../../../project/shell/calls.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { plantJvmCanary } from "../canary.js";
import { maven } from "../maven/manager.js";
import { LIBRARY_SETTINGS } from "../settings.js";
import { isTestClass, runSelected, type TestPattern } from "../test-classes.js";
import { reportOfEvents } from "./events.js";
import { gradle, ONE_BUILD, RESOLVE } from "./manager.js";
import { isBuildFile, isScript, steeringOf } from "./scripts.js";

const VALUED = /^(-[xpPDI]|--(exclude-task|project-dir|tests|init-script|max-workers|warning-mode))$/;
const OF_THE_BUILD =
  /^(-[qwidsS]|--(quiet|warn|info|debug|(full-)?stacktrace|scan|continue|fail-fast|offline|refresh-dependencies|(no-)?(daemon|build-cache|configuration-cache)))$/;
const RUNS_TESTS = /(^|:)(test\w*(?<!Classes)|\w+Tests?|check|build)$/;

async function runGradle(
  session: Session,
  call: Call,
  words: readonly (Word | string)[],
  patterns?: readonly TestPattern[],
) {
  const events = freshOutput();
  const lines = patterns?.map(
    ({ className, method }) => `*${className.replace(/^\*/, "")}${method ? `.${method}` : ""}`,
  );
  const filter = lines && (await session.write(posix.basename(freshOutput()), lines.join("\n")));
  const exit = await execCall(session, call, [
    ...words,
    "--offline",
    `--init-script=${INSIDE.assets}/jvm/gradle-tests.gradle`,
    `-Drepopilot.events=${events}`,
    ...(filter ? [`-Drepopilot.filter=${filter}`] : []),
  ]);
  const text = await session.read(events);
  if (exit.limit) return undefined;
  if (text === undefined && exit.code !== 0)
    return merged([{ load_errors: [{ file: "", message: exit.output.slice(-MESSAGE_LIMIT) }] }]);
  const report = await reportOfEvents(session, text ?? "", exit.output);
  // Every module's tests are compiled, whichever are selected.
  const isSelected = ({ file }: LoadError) => patterns?.some((each) => isWithin(each.file, file)) ?? true;
  return report && { ...report, load_errors: report.load_errors.filter(isSelected) };
}

export const gradleTest: KnownRunner = {
  name: "gradle",
  ecosystem: "jvm",
  plantCanary: plantJvmCanary,

  async configurationIn(path, text) {
    if (isBuildFile(path)) return steeringOf(path, text);
    return /(^|\/)(gradlew|gradle-wrapper\.jar)$/.test(path) || LIBRARY_SETTINGS.test(path) ? text : "";
  },

  async suggest(files) {
    const why = await gradle.detect(files);
    if (!why || !files.paths.some(isTestClass)) return undefined;
    const scripts = (await textsOf(files, files.paths.filter(isScript))).map(({ path, text }) =>
      steeringOf(path, text),
    );
    // Android's builds need its SDK.
    if (scripts.some((text) => text.includes("com.android."))) return undefined;
    const isMultiplatform = scripts.some((text) => /multiplatform/i.test(text));
    const hasMoreTasks = scripts.some(
      (text) => /type: *Test\b|<Test>\("|Test::class|JvmTestSuite/.test(text) && /\bcheck\b/.test(text),
    );
    return { line: `gradle ${isMultiplatform ? "jvmTest" : hasMoreTasks ? "check" : "test"}`, why };
  },

  adopt: ({ words }) => words,

  async recognise(call, files) {
    // A folder is set up for one build tool only.
    if (!/^gradlew?$/.test(programOf(call.words)) || (await maven.detect(files))) return undefined;
    const args = withoutFlags(call.words.slice(1), OF_THE_BUILD, /^--console$/).filter(({ text }) => text !== "clean");
    const skipsTests = / (-x|--exclude-task) :?test /.test(` ${textsIn(args).join(" ")} `);
    if (skipsTests || !flagsAndOperands(args, VALUED).operands.some(({ text }) => RUNS_TESTS.test(text)))
      return undefined;
    const words = ["gradle", ...args, ...ONE_BUILD];
    const picksTests = args.some(({ text }) => text.startsWith("--tests"));
    return {
      collects: isTestClass,
      warm: lineOf(call, [...RESOLVE, ...words]),
      run: (session, selection) =>
        runSelected(session.files, picksTests ? undefined : selection, (patterns) =>
          runGradle(session, call, words, patterns),
        ),
    };
  },
};
