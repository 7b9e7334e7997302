// One `go test`, and the further ones that a crash makes necessary.
import { unique } from "../../core/collections.js";
import type { Report, TestResult } from "../../core/evidence.js";
import { folderOf, joinPaths, textsOf } from "../../environments/files.js";
import { modulePath } from "../../environments/go-modules.js";
import type { TreeFiles } from "../../git/tree-files.js";
import type { Exit } from "../../sandbox/sandbox.js";
import { MESSAGE_LIMIT, merged } from "../reports.js";
import type { GoPackage } from "./events.js";
import { declaredTests, isConditional } from "./sources.js";

export interface Pass {
  /** As `go test` takes them. Left out for the project's own. */
  packages?: string[];
  /** The top-level tests to run. Left out for all. */
  names?: string[];
  skipsVet?: boolean;
}

export type Go = (pass: Pass) => Promise<{ packages: ReadonlyMap<string, GoPackage>; exit: Exit }>;

interface Declared {
  name: string;
  file: string;
  /** It runs whenever its package's tests do. */
  isCertain: boolean;
}

export interface Suite {
  go: Go;
  files: TreeFiles;
  /** The project's flags pick tests, or the run stops early, so that a test may rightly be absent. */
  isPartial: boolean;
  bail?: boolean;
}

export async function declaredIn(files: TreeFiles, paths: readonly string[]): Promise<Declared[]> {
  return (await textsOf(files, paths))
    .flatMap(({ path, text }) =>
      declaredTests(text).map((name) => ({ name, file: path, isCertain: !isConditional(path, text) })),
    )
    .sort((a, b) => Number(b.isCertain) - Number(a.isCertain));
}

const topOf = (name: string) => name.split("/")[0] ?? "";

/** Undefined if `go test` stopped short of a verdict on some package. */
export async function runPass(suite: Suite, pass: Pass): Promise<Report | undefined> {
  const { packages, exit } = await suite.go(pass);
  if (exit.limit || [...packages.values()].some(({ outcome }) => !outcome)) return undefined;
  if (packages.size === 0) {
    return merged(exit.code === 0 ? [] : [{ load_errors: [{ file: "", message: exit.output.slice(-MESSAGE_LIMIT) }] }]);
  }
  const module = modulePath(await suite.files.text("go.mod")) ?? "";
  const testFiles = suite.files.paths.filter((path) => path.endsWith("_test.go"));
  const declared = await declaredIn(suite.files, testFiles);
  const stderr = exit.output.replace(/^\{"(Time|ImportPath)".*\n/gm, "").slice(0, MESSAGE_LIMIT);
  const reports: Partial<Report>[] = [];
  for (const [path, found] of packages) {
    const folder = joinPaths(".", path.startsWith(module) ? path.slice(module.length) : path);
    const own = declared.filter(({ file }) => folderOf(file) === folder);
    const report = await reportOn(
      suite,
      { ...pass, packages: [`./${folder}`] },
      { ...found, buildOutput: found.buildOutput === "" ? stderr : found.buildOutput },
      folder,
      own,
    );
    if (!report) return undefined;
    reports.push(report);
  }
  return merged(reports);
}

async function reportOn(
  suite: Suite,
  pass: Pass,
  found: GoPackage,
  folder: string,
  declared: Declared[],
): Promise<Partial<Report> | undefined> {
  const wanted = declared.filter(({ name }) => name !== "TestMain" && (pass.names?.includes(name) ?? true));
  const certain = wanted.filter(({ name, isCertain }) => isCertain && !name.startsWith("Example"));
  const unloaded = (message: string) => {
    const files = unique(certain.map(({ file }) => file));
    return { load_errors: (files.length > 0 ? files : [folder || "go.mod"]).map((file) => ({ file, message })) };
  };
  if (found.buildOutput !== undefined) {
    // `go vet` is a linter. Its complaint stays in the exit code, and the tests still get their turn.
    const isVet = !pass.skipsVet && /^# \[/m.test(found.buildOutput);
    return isVet ? runPass(suite, { ...pass, skipsVet: true }) : unloaded(found.buildOutput);
  }
  if (found.tests.size === 0 && found.outcome === "failed") return unloaded(found.output);

  const fileOf = (name: string) => declared.find((each) => each.name === topOf(name))?.file ?? (folder || "go.mod");
  const idOf = (name: string) => `${fileOf(name)}::${name.replaceAll("/", "::")}`;
  const closed = [...found.tests].flatMap(([name, { outcome, output }]): TestResult[] =>
    outcome
      ? [{ id: idOf(name), file: fileOf(name), outcome, message: outcome === "failed" ? output : undefined }]
      : [],
  );
  const open = [...found.tests].filter(([, { outcome }]) => !outcome);
  if (suite.bail) return { tests: closed, unfinished: open.map(([name]) => idOf(name)) };
  if (found.tests.size === 0 || (found.reachedEnd && open.length === 0)) {
    // A TestMain may decide to run nothing. Without one, something has ended the program or steered it past its tests.
    const mayOmit = suite.isPartial || declared.some(({ name }) => name === "TestMain");
    return {
      tests: closed,
      unfinished: mayOmit ? [] : certain.filter(({ name }) => !found.tests.has(name)).map(({ name }) => idOf(name)),
    };
  }

  // The program died. The one test that was running answers for it; if there were several, each runs alone.
  const running = unique(open.filter(([, { isPaused }]) => !isPaused).map(([name]) => topOf(name)));
  const isAlone = running.length === 1 || pass.names?.length === 1;
  const blamed = open
    .filter(([name, { isPaused }]) => isAlone && (running.includes(topOf(name)) ? !isPaused : running.length === 0))
    .map(
      ([name, { output }]): TestResult => ({
        id: idOf(name),
        file: fileOf(name),
        outcome: "failed",
        message: `${output}${found.output}`,
      }),
    );
  const settled = [...found.tests].filter(([, { outcome }]) => outcome).map(([name]) => name);
  const rest = unique(wanted.map(({ name }) => name)).filter(
    (name) => !settled.includes(name) && !running.includes(name),
  );
  const batches = [
    ...(isAlone ? [] : running.map((name) => [name])),
    ...(rest.length === new Set(wanted.map(({ name }) => name)).size ? rest.map((name) => [name]) : [rest]),
  ];
  const reports: Partial<Report>[] = [{ tests: [...closed, ...blamed] }];
  for (const names of batches.filter((batch) => batch.length > 0 && pass.names?.length !== 1)) {
    const report = await runPass(suite, { ...pass, names });
    if (!report) return undefined;
    reports.push(report);
  }
  return merged(reports);
}
