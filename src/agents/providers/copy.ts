// An agent's copy of the repository. After the agent has had it, it is only files: git never reads its `.git`.

import { execFile } from "node:child_process";
import { lstat, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { ifMissing, type Notice } from "../../core/errors.js";
import { sha256 } from "../../core/hash.js";
import { isWithin } from "../../core/paths.js";
import { writeCopy } from "../../git/copy.js";
import { fields } from "../../git/git.js";
import { temporaryFolder } from "../../git/temporary.js";
import type { Trees } from "../../git/trees.js";
import { excessOfContent, excessOfFiles } from "../../patch/limits.js";
import { readBack } from "../../sandbox/read-back.js";

/** New files that are never part of a patch, whether or not the repository ignores them. */
const BUILD_OUTPUT = [
  ...["__pycache__/", "*.py[co]", "*.egg-info/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/"],
  ...[
    ".venv/",
    ".tox/",
    ".nox/",
    ".coverage",
    "node_modules/",
    ".nyc_output/",
    "*.tsbuildinfo",
    ".gradle/",
    ".DS_Store",
  ],
];
/** A folder with one of these is a cache or an environment, whatever it is called: Cargo's `target`, for one. */
const OUTPUT_MARKER = /(?<=\/)(CACHEDIR\.TAG|pyvenv\.cfg|CMakeCache\.txt)$/;
/** What a commit, a branch, a hook or a setting changes. The index is left out, since `git status` rewrites it. */
const METADATA = /^(config|HEAD|packed-refs|(hooks|refs\/(heads|tags))\/.*)$/;

export interface Copy extends AsyncDisposable {
  path: string;
  /** Keeps the files that have been added so far out of the patch. */
  ignoreAdded(): Promise<void>;
  /** The files in `.git` that the agent changed. */
  changedMetadata(): Promise<string[]>;
  /** The tree that the copy was made from, with the agent's changes. The copy is of no further use. */
  readTree(): Promise<{ tree: string } | { refusal: Notice }>;
}

async function metadataOf(copy: string): Promise<Map<string, string>> {
  const folder = join(copy, ".git");
  const hashes = new Map<string, string>();
  if (!(await lstat(folder).catch(ifMissing))?.isDirectory()) return hashes;
  const callAgent = async (prefix: string): Promise<void> => {
    for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (entry.isDirectory() && /^(hooks|refs)\b/.test(path)) await callAgent(`${path}/`);
      else if (METADATA.test(path)) hashes.set(path, sha256((await readBack(folder, path)) ?? ""));
    }
  };
  await callAgent("");
  return hashes;
}

const run = promisify(execFile);

/** Leaves nothing that could make git run a program or wait for ever: no `.git` at any depth, no pipe, no socket. */
async function disarm(copy: string): Promise<void> {
  const special = ["!", "-type", "f", "!", "-type", "d", "!", "-type", "l"];
  await run("/usr/bin/find", [
    copy,
    "(",
    "-iname",
    ".git",
    "-o",
    ...special,
    ")",
    "-prune",
    "-exec",
    "/bin/rm",
    "-rf",
    "{}",
    "+",
  ]);
}

async function excessOf(copy: string, paths: readonly string[]): Promise<Notice | undefined> {
  const tooMany = excessOfFiles(paths.length);
  if (tooMany) return tooMany;
  const stats = await Promise.all(paths.map((path) => lstat(join(copy, path)).catch(ifMissing)));
  return excessOfContent(stats.reduce((sum, each) => sum + (each?.size ?? 0), 0));
}

/** Either way round, since a link may stand where a folder is expected. */
const overlap = (a: string, b: string) => isWithin(a, b) || isWithin(b, a);

/** The files at the `hidden` paths are left out of the copy, and stay as they are in the tree that is read back. */
export async function openCopy(trees: Trees, tree: string, hidden: readonly string[]): Promise<Copy> {
  const folder = await temporaryFolder(trees.folder);
  const [path, excludes] = [join(folder.path, "copy"), join(folder.path, "excludes")];
  const leftOut = [...(await trees.list(tree)).keys()].filter((each) =>
    hidden.some((name) => overlap(each.toLowerCase(), name.toLowerCase())),
  );
  const shown = await trees.withEntries(
    tree,
    leftOut.map((each) => [each, undefined]),
  );
  await writeCopy(trees, shown, path, { keepsPointers: true, hasHistory: false });
  await writeFile(excludes, BUILD_OUTPUT.join("\n"));
  const metadata = await metadataOf(path);

  const env = { GIT_INDEX_FILE: trees.newIndexPath(), GIT_WORK_TREE: path };
  const git = (args: string[], input?: string) =>
    trees.git(["-c", `core.excludesFile=${excludes}`, "-c", "core.safecrlf=false", ...args], { cwd: path, env, input });
  const snapshot = async () => (await git(["write-tree"])).toString().trim();
  // A file whose line ends go against its attributes differs from its blob as soon as it is written.
  await git(["read-tree", shown]);
  await git(["add", "--update"]);
  const before = await snapshot();
  const ignored = new Set<string>();
  const openUp = () => run("/bin/chmod", ["-R", "u+rwX", path]);

  return {
    path,
    async ignoreAdded() {
      await openUp();
      // Not by git: the project's code has run here, and the copy is not yet disarmed.
      const { stdout } = await run("/usr/bin/find", [".", "!", "-type", "d", "-print0"], {
        cwd: path,
        maxBuffer: 2 ** 28,
      });
      for (const each of stdout.split("\0")) ignored.add(each.slice("./".length));
    },
    async changedMetadata() {
      await openUp();
      const now = await metadataOf(path);
      return [...new Set([...metadata.keys(), ...now.keys()])].filter((each) => metadata.get(each) !== now.get(each));
    },
    async readTree() {
      await openUp();
      await disarm(path);
      const others = fields(await git(["ls-files", "-z", "--others", "--exclude-standard"]));
      const outputs = others.filter((each) => OUTPUT_MARKER.test(each)).map((each) => each.replace(OUTPUT_MARKER, ""));
      const added = others.filter((each) => !ignored.has(each) && !outputs.some((output) => each.startsWith(output)));
      const refusal = await excessOf(path, [...added, ...fields(await git(["ls-files", "-z", "--modified"]))]);
      if (refusal) return { refusal };
      await git(["add", "--update"]);
      await git(
        ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
        added.map((each) => `${each}\0`).join(""),
      );
      const changes = await trees.changes(before, await snapshot());
      return {
        tree: await trees.withEntries(
          tree,
          changes.map((change) => [change.path, change.after]),
        ),
      };
    },
    [Symbol.asyncDispose]: folder[Symbol.asyncDispose],
  };
}
