// Which tests a patch may bear on. Whatever cannot be placed bears on all of them.
import { posix } from "node:path";
import { once, unique } from "../../core/collections.js";
import type { Suite, Trace } from "../../core/evidence.js";
import { escapeRegExp } from "../../core/text.js";
import { ecosystems } from "../../ecosystems/ecosystems.js";
import { treeFiles } from "../../git/tree-files.js";
import { isRegular } from "../../git/trees.js";
import { bothTexts } from "../../patch/changed-files.js";
import { isCodeOf } from "../../project/ecosystem.js";
import { isPlainStep } from "../../project/run-plan.js";
import type { ClassifiedFile } from "../classify.js";
import { codeMatching, isTooling } from "../importers.js";
import type { Patch } from "../inspection.js";
import { inProject, isCollected, rolesByPath } from "../roles.js";
import { differenceIn } from "./difference.js";
import { type ImportGraph, importGraphOf, isDocument } from "./import-graph.js";
import { steersRunner } from "./steering.js";
import { type Lines, testLoading, testsRunning, testsSpawning, testsStarting } from "./test-map.js";

/** What earlier runs have shown of the base. */
export interface KnownBase {
  suite?: Suite;
  traces: Trace[];
  /** The suite was asked for traces, whether or not its runners can give any. */
  isMapped: boolean;
}

/** A lower distance means a likelier break. */
export interface Reach {
  /** Files of which every test may be affected. */
  files: Map<string, number>;
  /** Single tests of other files. */
  tests: Map<string, number>;
  /** Why no test may be left out, if so. */
  whyAll?: string;
}

interface Surroundings extends KnownBase {
  patch: Patch;
  graph(): Promise<ImportGraph>;
  testFiles: ReadonlySet<string>;
  holdsTests(path: string): boolean;
  /** The files with tests that no trace covers. */
  untraced: Set<string>;
}

interface Part {
  files?: [string, number][];
  tests?: [string, number][];
  whyAll?: string;
}

const languageOf = (path: string) => ecosystems.find((each) => isCodeOf(each, path));
const stemOf = (path: string) => posix.basename(path).split(".", 1)[0]?.replace(/^_+/, "").toLowerCase() ?? "";
const isNamedAfter = (test: string, source: string) => stemOf(test).includes(stemOf(source));

async function byImports(around: Surroundings, { path }: ClassifiedFile, among = around.holdsTests): Promise<Part> {
  const { patch, testFiles, holdsTests } = around;
  const isTest = isCollected(patch.project, path);
  const importers = (await around.graph()).importersOf(path, !isTest && !isDocument(path));
  const files = [...importers]
    .filter(([file]) => among(file))
    .map(([file, distance]): [string, number] => [file, isNamedAfter(file, path) ? distance / 10 : distance]);
  if (isTest) return { files };
  const named = [...importers].flatMap(([file, distance]) => (Number.isFinite(distance) ? [file] : []));
  const others = [...importers.keys()].filter((file) => file !== path && !holdsTests(file));
  const loaded = await Promise.all(
    others.map(async (file) => ((await steersRunner(patch, testFiles, file)) ? [file] : [])),
  );
  const [steering] = loaded.flat();
  if (steering) return { files, whyAll: `${steering}, which every test runs, may load ${path}` };
  const isPlaced =
    named.some(holdsTests) || isDocument(path) || (await isTooling(patch.trees, patch.project, patch.patched, path));
  return isPlaced ? { files } : { files, whyAll: `no test is known to load ${path}` };
}

const distanceOf = (id: string, path: string) => (isNamedAfter(id.split("::", 1)[0] ?? "", path) ? 0.1 : 1);

/** All that load the file, but first the tests that run a function which changes. */
async function byImportsAndFunctions(around: Surroundings, file: ClassifiedFile, changed: readonly Lines[]) {
  const part = await byImports(around, file);
  const running = around.traces.flatMap((trace) => changed.flatMap((lines) => testsStarting(trace, file.path, lines)));
  if (running.length === 0) return part;
  return {
    ...part,
    files: part.files?.map(([path, distance]): [string, number] => [path, distance + 1]),
    tests: unique(running).map((id): [string, number] => [id, distanceOf(id, file.path)]),
  };
}

async function byFunctions(around: Surroundings, file: ClassifiedFile, changed: readonly Lines[]): Promise<Part> {
  const { traces, untraced } = around;
  const found = traces.map((trace) => ({
    running: testsRunning(trace, file.path, changed),
    loading: testLoading(trace, file.path),
  }));
  if (found.some(({ running }) => running === "all"))
    return {
      ...(await byImportsAndFunctions(around, file, changed)),
      whyAll: `${file.path} changes code that runs for several tests at once`,
    };
  // One test at least must load the file, since a mistake anywhere in it can stop that.
  if (found.length === 0 || found.some(({ loading }) => !loading)) return byImports(around, file);
  const tests = found.flatMap(({ running = [], loading = "" }): [string, number][] => [
    [loading, 9],
    ...[...running].map((id): [string, number] => [id, distanceOf(id, file.path)]),
  ]);
  const rest = untraced.size > 0 && (await byImports(around, file, (path) => untraced.has(path)));
  return { tests, files: rest ? rest.files : [] };
}

/** For code that the traced tests neither loaded nor name, such as a benchmark. Otherwise undefined. */
async function byOtherProcesses(around: Surroundings, { path }: ClassifiedFile): Promise<Part | undefined> {
  const { patch, traces, untraced, holdsTests } = around;
  const isTraced = traces.every(({ files }) =>
    Object.keys(files).some((each) => languageOf(each) === languageOf(path)),
  );
  if (traces.length === 0 || untraced.size > 0 || !isTraced || traces.some(({ files }) => path in files))
    return undefined;
  // A copy that a build has made is loaded under another path, but by the same name.
  if ([...(await around.graph()).importersOf(path, false).keys()].some(holdsTests)) return undefined;
  // A script may be started before any test is.
  const naming = await codeMatching(patch.trees, patch.base, [`["'/]${escapeRegExp(posix.basename(path))}["']`]);
  if (naming.some((each) => each !== path)) return undefined;
  return { tests: traces.flatMap(testsSpawning).map((id) => [id, 9]) };
}

async function partOf(around: Surroundings, file: ClassifiedFile): Promise<Part> {
  const { path, role, before, after } = file;
  const { project } = around.patch;
  const isPlain = [before, after].every((entry) => !entry || isRegular(entry));
  if (role === "configuration") return { whyAll: `${path} is configuration` };
  if (isPlain && isCollected(project, path) && !languageOf(path)) return { files: [[path, 0]] };
  if (isPlain && isDocument(path) && rolesByPath(project)(path) === "source") return byImports(around, file);
  const language = languageOf(path);
  if (!isPlain || !language) return { whyAll: `${path} is not code, and any test may read it` };
  if (!language.imports?.modules) return { whyAll: `tests are not mapped to ${language.name} code` };
  if (isCollected(project, path) || !before) return byImports(around, file);
  const unloaded = await byOtherProcesses(around, file);
  if (unloaded) return unloaded;
  const difference = await differenceIn(path, ...bothTexts(file));
  if (difference?.kind === "functions") {
    const { trees, base } = around.patch;
    const { reflection } = language.imports;
    const readers = difference.changesHeads && reflection ? await codeMatching(trees, base, [reflection]) : [];
    if (!readers.includes(path)) {
      const part = await byFunctions(around, file, difference.functions);
      const whole = [path, ...readers].filter(around.holdsTests).map((each): [string, number] => [each, 2]);
      return { ...part, files: [...(part.files ?? []), ...whole] };
    }
  }
  const part = await byImportsAndFunctions(around, file, difference?.functions ?? []);
  if (difference && difference.kind !== "import-time") return part;
  return { ...part, whyAll: difference ? `${path} changes code that runs on import` : `${path} cannot be parsed` };
}

function nearest(entries: readonly [string, number][]): Map<string, number> {
  return new Map(entries.toSorted(([, a], [, b]) => (a === b ? 0 : b - a)));
}

/** The files that hold tests: as the baseline showed, or else as their names tell. */
export async function testFilesOf({ trees, project, base, files }: Patch, suite?: Suite): Promise<Set<string>> {
  const mayHoldTests = (path: string) => project.command.mayHoldTests(inProject(project, path) ?? "/");
  const old = suite
    ? [...suite.tests.filter((test) => !isPlainStep(test)), ...suite.load_errors].map(({ file }) => file)
    : [...(await trees.list(base)).keys()].filter(mayHoldTests);
  return new Set([...old, ...files.map(({ path }) => path).filter(mayHoldTests)]);
}

export async function reachOf(patch: Patch, known: KnownBase, testFiles: ReadonlySet<string>): Promise<Reach> {
  const { trees, base, files } = patch;
  const traced = new Set(known.traces.flatMap(({ tests }) => tests.map(([id]) => id)));
  const tests = known.suite?.tests.filter(({ id, file }) => testFiles.has(file) && !traced.has(id)) ?? [];
  const around: Surroundings = {
    ...known,
    patch,
    graph: once(async () =>
      importGraphOf(await treeFiles(trees, base), new Map(files.map((file) => [file.path, bothTexts(file)[1]]))),
    ),
    testFiles,
    holdsTests: (path) => testFiles.has(path),
    untraced: new Set([...tests, ...(known.suite?.load_errors ?? [])].map(({ file }) => file)),
  };
  const parts = await Promise.all(files.map((file) => partOf(around, file)));
  const listing = await trees.list(base);
  const changed = new Set(files.map(({ path }) => path));
  const unplaced = [...testFiles].find((path) => !changed.has(path) && !listing.has(path));
  // Such a file, as with a doctest in a manual, may load anything.
  const unmapped = [...testFiles].filter((path) => !languageOf(path)?.imports?.modules);
  return {
    files: nearest([
      ...unmapped.map((path): [string, number] => [path, 99]),
      ...parts.flatMap(({ files = [] }) => files),
    ]),
    tests: nearest(parts.flatMap(({ tests = [] }) => tests)),
    whyAll:
      parts.find(({ whyAll }) => whyAll)?.whyAll ??
      (unplaced === undefined ? undefined : `the tests of ${unplaced || "the project"} are in no known file`),
  };
}
