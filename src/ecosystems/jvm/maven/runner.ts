import { groupBy, unique } from "../../../core/collections.js";
import { hasFailures } from "../../../core/evidence.js";
import { dig } from "../../../environments/manifests.js";
import { byLine, MESSAGE_LIMIT, merged } from "../../../project/results/reports.js";
import type { KnownRunner, Session } from "../../../project/runner.js";
import {
  type Call,
  execCall,
  flagsAndOperands,
  lineOf,
  programOf,
  textsIn,
  type Word,
  withoutFlags,
} from "../../../project/shell/calls.js";
import { plantJvmCanary } from "../canary.js";
import { LIBRARY_SETTINGS } from "../settings.js";
import { isTestClass, isTestCode, runSelected, type TestPattern } from "../test-classes.js";
import { MavenLog } from "./log.js";
import { IN_REPOSITORY, maven, RESOLVE } from "./manager.js";
import { dependsOn, elementsIn, isPom, type Module, modulesOf, readPom, steeringOf, textOf } from "./pom.js";
import { moduleOf, reportOf } from "./results.js";

const VALUED =
  /^(-(P|D|T|f|s|t|gs|pl|rf)|--(activate-profiles|define|threads|file|(global-)?settings|toolchains|projects))$/;
const OF_THE_OUTPUT =
  /^(-([qBeXVUoC]|ntp|fae|ff|fn)|--(quiet|batch-mode|errors|debug|show-version|update-snapshots|offline|no-transfer-progress|fail-\S+))$/;
const RUNS_TESTS = /^(test|package|(post-)?integration-test|verify|install)$/;
const SKIPS_TESTS = /^-D(skipTests|maven\.test\.skip)(=true)?$/;
const INTEGRATION_TEST = /(^|\/)(IT[A-Z][^/]*|[^/]*IT(Case)?)\.\w+$/;
/** A canary is not written in the project's style, and the whole suite has already been checked. */
const WITHOUT_LINTERS = "checkstyle spotless.check spring-javaformat fmt pmd spotbugs rat license ktlint maven.javadoc"
  .split(" ")
  .map((name) => `-D${name}.skip=true`);

/** In Surefire's notation. */
function filterOf(patterns: readonly TestPattern[]): string {
  const classes = [...groupBy(patterns, ({ className }) => className)].map(([name, own]) =>
    own.every(({ method }) => method) ? `${name}#${unique(own.map(({ method }) => method)).join("+")}` : name,
  );
  return classes.join(",") || "NoneSelected";
}

function selecting(patterns: readonly TestPattern[], modules: readonly Module[], picksModules: boolean): string[] {
  const hasFailsafe = modules.some(usesFailsafe);
  const isLate = ({ file }: TestPattern) => hasFailsafe && INTEGRATION_TEST.test(file);
  const folders = unique(patterns.map(({ file }) => moduleOf(modules, file)?.folder || "."));
  return [
    `-Dtest=${filterOf(patterns.filter((each) => !isLate(each)))}`,
    `-Dit.test=${filterOf(patterns.filter(isLate))}`,
    "-DfailIfNoTests=false",
    ...["surefire", "failsafe", "it"].map((plugin) => `-D${plugin}.failIfNoSpecifiedTests=false`),
    ...WITHOUT_LINTERS,
    ...(modules.length > 1 && !picksModules ? ["--projects", folders.join(","), "--also-make"] : []),
  ];
}

function usesFailsafe({ pom }: Module): boolean {
  return elementsIn(dig(pom, "build"), "plugin").some(
    (plugin) => textOf(plugin, "artifactId") === "maven-failsafe-plugin",
  );
}

/** One module's failing test must not keep the next module's tests from running, so Maven is told to go on. */
async function runMaven(session: Session, call: Call, words: readonly (Word | string)[], modules: readonly Module[]) {
  const log = new MavenLog();
  const ours = [
    "--offline",
    "--batch-mode",
    "--fail-at-end",
    "-Dmaven.test.failure.ignore=true",
    "-Dstyle.color=never",
  ];
  const exit = await execCall(session, call, [...words, ...ours], { onStdout: byLine((line) => log.add(line)) });
  const report = exit.limit ? undefined : await reportOf(session, modules, log);
  if (!report) return undefined;
  // The project's own command would have failed.
  if (hasFailures(report) || log.hasFailedTests) await session.exec(["false"]);
  const isUnanswered = exit.code !== 0 && report.tests.length + report.load_errors.length === 0;
  return isUnanswered ? merged([{ load_errors: [{ file: "", message: exit.output.slice(-MESSAGE_LIMIT) }] }]) : report;
}

export const mavenTest: KnownRunner = {
  name: "mvn",
  ecosystem: "jvm",
  plantCanary: plantJvmCanary,

  async configurationIn(path, text) {
    if (isPom(path)) return text && steeringOf(readPom(text));
    return /(^|\/)(\.mvn\/|mvnw$)/.test(path) || LIBRARY_SETTINGS.test(path) ? text : "";
  },

  async suggest(files) {
    const why = await maven.detect(files);
    if (!why || !files.paths.some(isTestCode)) return undefined;
    const modules = await modulesOf(files);
    const isLate =
      modules.some(usesFailsafe) && files.paths.some((path) => isTestClass(path) && INTEGRATION_TEST.test(path));
    // A module may need another's jar as it is shaded, or given a descriptor.
    const needsJars = modules.some(
      (used) =>
        /shade|moditect|test-jar/.test(JSON.stringify(dig(used.pom, "build") ?? "")) &&
        modules.some((user) => dependsOn(user, used)),
    );
    // The phase after these signs and publishes.
    return { line: `mvn ${isLate ? "post-integration-test" : needsJars ? "package" : "test"}`, why };
  },

  // A value that only a running script knows has been dropped.
  adopt: ({ words }) => words.filter(({ text }, at) => !VALUED.test(text) || !/^(-|$)/.test(words[at + 1]?.text ?? "")),

  async recognise(call) {
    if (!/^mvn[wd]?$/.test(programOf(call.words))) return undefined;
    const args = withoutFlags(call.words.slice(1), OF_THE_OUTPUT, /^(-l|--log-file|--color)$/);
    const { flags, operands } = flagsAndOperands(args, VALUED);
    const given = textsIn(flags);
    if (!operands.some(({ text }) => RUNS_TESTS.test(text)) || given.some((flag) => SKIPS_TESTS.test(flag)))
      return undefined;
    // A copy is clean, and the repository is sealed.
    const goals = textsIn(operands).flatMap((goal) => (goal === "clean" ? [] : goal === "install" ? "verify" : goal));
    const words = ["mvn", ...flags, ...goals, IN_REPOSITORY, "-Dgpg.skip=true"];
    const picksTests = given.some((flag) => /^(-D)?(it\.)?test=/.test(flag));
    const picksModules = given.some((flag) => /^(-pl|--projects|-f|--file)\b/.test(flag));
    return {
      collects: isTestClass,
      warm: lineOf(call, [
        ...RESOLVE,
        ...words.filter((word) => typeof word === "string" || !/^-D(it\.)?test=/.test(word.text)),
      ]),
      async run(session, selection) {
        const modules = await modulesOf(session.files);
        return runSelected(session.files, picksTests ? undefined : selection, (patterns) =>
          runMaven(session, call, [...words, ...(patterns ? selecting(patterns, modules, picksModules) : [])], modules),
        );
      },
    };
  },
};
