// One `go test`, and the further ones that a crash makes necessary.
import { groupBy, unique } from "../../../core/collections.js";
import type { Outcome, Report, TestResult } from "../../../core/evidence.js";
import { folderOf, isWithin, joinPaths } from "../../../core/paths.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { textsOf } from "../../../git/tree-files.js";
import { MESSAGE_LIMIT, merged, resultOfExit } from "../../../project/results/reports.js";
import type { Exit } from "../../../sandbox/sandbox.js";
import type { GoPackage } from "./events.js";
import { declaredTests, isConditional } from "./sources.js";

/** So many names fit in one argument. */
export const MOST_NAMES = 1000;

export interface Pass {
  /** As `go test` takes them. Left out for the project's own. */
  packages?: string[];
  /** The top-level tests to run. Left out for all. */
  names?: string[];
  skipsVet?: boolean;
}

interface Declared {
  name: string;
  file: string;
  /** It runs whenever its package's tests do. */
  isCertain: boolean;
}

export interface GoModule {
  go(pass: Pass): Promise<{ packages: ReadonlyMap<string, GoPackage>; exit: Exit }>;
  /** The files that build constraints leave out, each after its package's import path. */
  ignored(packages: string[]): Promise<string[]>;
  /** The longest path first. */
  modules: readonly { path: string; folder: string }[];
  /** By folder. */
  declared: ReadonlyMap<string, Declared[]>;
  /** The project's flags pick tests, so that one may rightly be absent. */
  isPartial: boolean;
  bail?: boolean;
}

/** Of two files that declare a name, the one that is certain to be compiled comes last. */
export async function declaredByFolder(files: TreeFiles, paths: readonly string[]): Promise<Map<string, Declared[]>> {
  const declared = (await textsOf(files, paths)).flatMap(({ path, text }) => {
    const isAlwaysBuilt = !isConditional(path, text);
    return declaredTests(text).map((name) => ({
      name,
      file: path,
      isCertain: isAlwaysBuilt && !/^(Example|TestMain$)/.test(name),
    }));
  });
  return groupBy(
    declared.sort((a, b) => Number(a.isCertain) - Number(b.isCertain)),
    ({ file }) => folderOf(file),
  );
}

const topOf = (name: string) => name.split("/")[0] ?? "";

/** It did not compile, or died before its first test. */
function isUnloaded({ buildOutput, tests, outcome }: GoPackage): boolean {
  return buildOutput !== undefined || (tests.size === 0 && outcome === "failed");
}

async function runPasses(module: GoModule, passes: readonly Pass[]): Promise<Report | undefined> {
  const reports: Report[] = [];
  for (const pass of passes) {
    const report = await runPass(module, pass);
    if (!report) return undefined;
    reports.push(report);
  }
  return merged(reports);
}

/** Undefined if `go test` stopped short of a verdict on some package. */
export async function runPass(module: GoModule, pass: Pass): Promise<Report | undefined> {
  const { packages, exit } = await module.go(pass);
  if (exit.limit || [...packages.values()].some(({ outcome }) => !outcome)) return undefined;
  const stderr = exit.output.replace(/^\{"(Time|ImportPath)".*\n/gm, "").slice(0, MESSAGE_LIMIT);
  if (packages.size === 0 && exit.code !== 0) return merged([{ load_errors: [{ file: "", message: stderr }] }]);
  const unloaded = [...packages].flatMap(([path, found]) => (isUnloaded(found) ? [path] : []));
  const ignored = unloaded.length > 0 ? await module.ignored(unloaded) : [];
  const inModule = (path: string) => {
    const own = module.modules.find((each) => isWithin(path, each.path));
    return own ? joinPaths(".", own.folder, path.slice(own.path.length)) : joinPaths(path);
  };
  const readings = [...packages].map(([path, found]) => {
    const folder = inModule(path);
    const buildOutput = found.buildOutput === "" ? stderr : found.buildOutput;
    return readPackage(
      module,
      { ...pass, packages: [`./${folder}`] },
      { ...found, buildOutput },
      folder,
      ignored.map(inModule),
    );
  });
  const further = await runPasses(
    module,
    readings.flatMap(({ again = [] }) => again),
  );
  return further && merged([...readings, further]);
}

/** What one package's events show, and the passes that must follow. */
function readPackage(
  module: GoModule,
  pass: Pass,
  found: GoPackage,
  folder: string,
  ignored: readonly string[],
): Partial<Report> & { again?: Pass[] } {
  const declared = module.declared.get(folder) ?? [];
  const wanted = declared.filter(({ name }) => name !== "TestMain" && (pass.names?.includes(name) ?? true));
  const certain = wanted.filter(({ isCertain }) => isCertain);
  const fileless = folder || "go.mod";
  // `go vet` is a linter. Its complaint stays in the exit code, and the tests still get their turn.
  if (!pass.skipsVet && /^# \[/m.test(found.buildOutput ?? "")) return { again: [{ ...pass, skipsVet: true }] };
  if (isUnloaded(found)) {
    const built = unique(wanted.map(({ file }) => file)).filter((file) => !ignored.includes(file));
    const files = built.length > 0 ? built : [fileless];
    return { load_errors: files.map((file) => ({ file, message: found.buildOutput ?? found.output })) };
  }

  const files = new Map(declared.map(({ name, file }) => [name, file]));
  const fileOf = (name: string) => files.get(topOf(name)) ?? fileless;
  const idOf = (name: string) => `${fileOf(name)}::${name.replaceAll("/", "::")}`;
  const resultOf = (name: string, outcome: Outcome, output: string): TestResult => ({
    id: idOf(name),
    file: fileOf(name),
    outcome,
    message:
      outcome === "failed"
        ? output || "It failed, and said nothing."
        : outcome === "skipped"
          ? output
              .replace(/^\s*--- SKIP.*/m, "")
              .trim()
              .slice(0, 200)
          : undefined,
  });
  const tests = [...found.tests].flatMap(([name, { outcome, output }]) =>
    outcome ? [resultOf(name, outcome, output)] : [],
  );
  const open = [...found.tests].filter(([, { outcome }]) => !outcome);
  if (module.bail && tests.some(({ outcome }) => outcome === "failed")) return { tests };
  if (found.tests.size === 0 || (found.reachedEnd && open.length === 0)) {
    // A TestMain may decide to run nothing. Without one, something has ended the program or steered it past its tests.
    const absent =
      module.isPartial || files.has("TestMain") ? [] : certain.filter(({ name }) => !found.tests.has(name));
    // A TestMain may fail it afterwards, as one that looks for leaks does. Another package's failure would hide that.
    const isUnexplained = found.outcome === "failed" && !tests.some(({ outcome }) => outcome === "failed");
    const ending = isUnexplained ? [resultOfExit(fileless, fileless, { code: 1, output: found.output })] : [];
    return { tests: [...tests, ...ending], unfinished: absent.map(({ name }) => idOf(name)) };
  }

  // The program died. Unless a test has owned up to it, the one that was running did it. Of several, each runs alone.
  const running = unique(open.filter(([, { isPaused }]) => !isPaused).map(([name]) => topOf(name)));
  const isOwnedUp = tests.some(({ message = "" }) => /^panic: /m.test(message));
  const isLastTry = pass.names?.length === 1;
  const culprit = isLastTry ? pass.names?.[0] : running.length === 1 && !isOwnedUp ? running[0] : undefined;
  const blamed = open
    .filter(([name]) => topOf(name) === culprit)
    .map(([name, { output }]) => resultOf(name, "failed", output + found.output));
  const names = unique(wanted.map(({ name }) => name));
  const rest = names.filter((name) => !found.tests.get(name)?.outcome && !running.includes(name));
  // A pass over the very same tests would only die again.
  const size = rest.length === names.length ? 1 : MOST_NAMES;
  const batches = [
    ...running.filter((name) => name !== culprit).map((name) => [name]),
    ...Array.from({ length: Math.ceil(rest.length / size) }, (_batch, index) =>
      rest.slice(index * size, (index + 1) * size),
    ),
  ];
  return { tests: [...tests, ...blamed], again: isLastTry ? [] : batches.map((batch) => ({ ...pass, names: batch })) };
}
