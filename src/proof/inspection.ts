// What the patch's own text shows, as against what running it shows.

import { groupBy } from "../core/collections.js";
import type { Notice } from "../core/errors.js";
import type { Suites } from "../core/evidence.js";
import { decode, listed } from "../core/text.js";
import { syntaxOf } from "../ecosystems/ecosystems.js";
import type { Trees } from "../git/trees.js";
import { bothTexts } from "../patch/changed-files.js";
import type { Project } from "../project/project.js";
import type { Literal } from "../syntax/nodes.js";
import type { ClassifiedFile } from "./classify.js";
import { testChangesOf } from "./code/edited/changes.js";
import { type EditedTests, editedTests } from "./code/edited/edited-tests.js";
import { removedRequirements } from "./code/removed-requirements.js";
import { bodyOf, diffOf, readTestFile, type TestFile } from "./code/test-bodies.js";
import { isUnsupported, unsupportedLanguages } from "./code/unsupported.js";
import type { Compared, Edits } from "./compare.js";
import { importersOf, isTooling } from "./importers.js";
import type { TestName } from "./outcomes.js";
import { rolesByPath } from "./roles.js";
import { signsOfGaming } from "./signs/signs.js";

export interface Inspection {
  /** Reasons for a person to look: changed configuration, signs of gaming, weakened tests. */
  doubts: Notice[];
  warnings: Notice[];
  /** Dependencies that the patch changes and that were not installed. */
  uninstalled: string[];
  edited: Omit<EditedTests, "doubts">;
  /** By ID: how the patch changes each rewritten test. */
  diffs?: ReadonlyMap<string, string[]>;
}

interface ChangedTests {
  path: string;
  before: TestFile;
  after: TestFile;
}

export interface Patch {
  trees: Trees;
  project: Project;
  base: string;
  patched: string;
  files: ClassifiedFile[];
  tests: ChangedTests[];
  /** Whether the dependencies that it changes are installed. */
  installs: boolean;
}

export async function changedTestsOf(files: readonly ClassifiedFile[]): Promise<ChangedTests[]> {
  const withTests = files.filter(({ role, grafts }) => role === "tests" || grafts);
  return Promise.all(
    withTests.map(async (file) => {
      const [before, after] = bothTexts(file);
      return {
        path: file.path,
        before: await readTestFile(file.path, before),
        after: await readTestFile(file.path, after),
      };
    }),
  );
}

export function editsOf({ files, tests }: Patch): Edits {
  const byPath = new Map(tests.map((file) => [file.path, file]));
  const newSource = new Set(files.filter(({ role, before }) => role === "source" && !before).map(({ path }) => path));
  return {
    isEdited(test) {
      const file = byPath.get(test.file);
      return file !== undefined && bodyOf(file.before, test)?.text !== bodyOf(file.after, test)?.text;
    },
    isInNewSource: ({ file }) => newSource.has(file),
  };
}

function diffsOf({ tests }: Patch, compared: readonly Compared[]): Map<string, string[]> {
  const byPath = new Map(tests.map((file) => [file.path, file]));
  const entries = compared.flatMap((test): [string, string[]][] => {
    const file = test.kind === "rewritten" && byPath.get(test.file);
    return file ? [[test.id, diffOf(test, file.before, file.after)]] : [];
  });
  return new Map(entries);
}

function configurationChange({ path, dependencies }: ClassifiedFile): Notice {
  return {
    code: "configuration-changed",
    message:
      dependencies.length > 0
        ? `${path} changes dependencies that the code imports: ${listed(dependencies)}.`
        : `${path} changes how the tests run.`,
    hint: "Tests cannot vouch for their own configuration. Read that change, then settle it with `repopilot approve`.",
    path,
  };
}

async function literalsOf({ trees, patched }: Patch, fixed: readonly TestName[]): Promise<Set<Literal>[]> {
  const sets: Set<Literal>[] = [];
  for (const [path, tests] of groupBy(fixed, ({ file }) => file)) {
    const file = await readTestFile(path, decode((await trees.read(patched, path)) ?? Buffer.alloc(0)));
    for (const body of new Set(tests.map((test) => bodyOf(file, test)))) {
      const rest = body ? file.sharedLiterals : file.literals;
      // In a file that may also be source, what no test holds is the code under test.
      sets.push(new Set([...(body?.literals ?? []), ...(syntaxOf(path)?.tests?.areInline ? [] : rest)]));
    }
  }
  return sets;
}

/** A new test weakens nothing, and a script that no test loads games none. */
async function unsupportedPaths({ trees, project, patched, files }: Patch): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, role, before, after } of files.filter(isUnsupported)) {
    const matters =
      role === "source" ? after && !(await isTooling(trees, project, patched, path)) : role === "tests" && before;
    if (matters) paths.push(path);
  }
  return paths;
}

export async function inspectPatch(patch: Patch, compared: readonly Compared[], suites: Suites): Promise<Inspection> {
  const { trees, project, base, patched, files } = patch;
  const source = files.filter(({ role }) => role === "source");
  const changes = source.map((file) => {
    const [before, after] = bothTexts({ ...file, newBytes: file.grafts?.frozen ?? file.newBytes });
    return { path: file.path, before, after };
  });
  const roleOf = rolesByPath(project);
  const isBuiltOn = async (library: string) =>
    (await importersOf(trees, base, [library])).some(
      (path) => roleOf(path) === "source" && !syntaxOf(path)?.runner.launchers?.test(path),
    );
  const surroundings = { isBuiltOn, isTooling: (path: string) => isTooling(trees, project, patched, path) };
  const fixedTests = await literalsOf(
    patch,
    compared.filter(({ kind }) => kind === "fixed"),
  );
  const { doubts, ...edited } = await editedTests(await testChangesOf(patch, roleOf, suites));
  return {
    edited,
    diffs: diffsOf(patch, compared),
    doubts: [
      ...(await signsOfGaming(changes, fixedTests, surroundings)),
      ...files.filter(({ role }) => role === "configuration").map(configurationChange),
      ...doubts,
    ],
    warnings: [...(await removedRequirements(source)), ...unsupportedLanguages(await unsupportedPaths(patch))],
    uninstalled: patch.installs ? [] : files.flatMap(({ dependencies }) => dependencies),
  };
}
