// Fills the `.git` of a copy.
import { constants } from "node:fs";
import { copyFile, mkdir, readdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode } from "../core/errors.js";
import { hashJson } from "../core/hash.js";
import { evictIdle, markUsed } from "./cache.js";
import { type History, objectsOf, storedBytes } from "./history.js";
import { temporaryFolder } from "./temporary.js";
import type { Trees } from "./trees.js";

/** Each copy gets its own history, so past this size only the newest commits keep their files. */
const MAX_WHOLE_BYTES = 256 * 2 ** 20;
const COMMITS_WITH_FILES = 20;
const KEPT_HISTORIES = 8;
const IN_USE_MS = 60_000;

/** Deltas that exist are kept, and none are looked for. */
const PACK = ["pack-objects", "--quiet", "--non-empty", "--window=0", "--compression=1", "--delta-base-offset"];
const FIXED_AUTHOR = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "RepoPilot"],
    [`GIT_${role}_EMAIL`, "repopilot@localhost"],
    [`GIT_${role}_DATE`, "2020-01-01T00:00:00Z"],
  ]),
);

/** HEAD is a new commit of the tree, with nothing before it. */
export async function writeLoneCommit(trees: Trees, tree: string, gitFolder: string): Promise<void> {
  const commit = await trees.gitText(["commit-tree", "-m", "Copy", tree], { env: FIXED_AUTHOR });
  await trees.git([...PACK, "--revs", join(gitFolder, "objects/pack/pack")], { input: `${commit}\n` });
  await writeFile(join(gitFolder, "refs/heads/main"), `${commit}\n`);
}

/** HEAD is the history's own commit, so that `git describe` says what it does in the checkout. The tree is staged. */
export async function writeHistory(trees: Trees, history: History, tree: string, gitFolder: string): Promise<void> {
  const { commit, tags, shallow } = history;
  const packs = join(gitFolder, "objects/pack");
  const [packed] = await Promise.all([
    packedHistory(trees, history),
    trees.git([...PACK, "--revs", join(packs, "pack")], { input: `${tree}\n^${commit}^{tree}\n` }),
  ]);
  // Never a hard link, through which sandboxed code could change what later runs get.
  for (const name of await readdir(packed)) {
    await copyFile(join(packed, name), join(packs, name), constants.COPYFILE_FICLONE);
  }
  await writeFile(join(gitFolder, "refs/heads/main"), `${commit}\n`);
  await writeFile(join(gitFolder, "packed-refs"), tags.map(({ ref, oid }) => `${oid} ${ref}\n`).join(""));
  if (shallow.length > 0) await writeFile(join(gitFolder, "shallow"), `${shallow.join("\n")}\n`);
}

/** So that copies that are made together wait for one pack. */
const packing = new WeakMap<History, Promise<void>>();

/** The folder that holds the history's pack. */
async function packedHistory(trees: Trees, history: History): Promise<string> {
  const place = join(trees.cacheFolder, "histories", hashJson([trees.checkout.objects, history]));
  if (await markUsed(place)) return place;
  const packed = packing.get(history) ?? packInto(place, trees, history).finally(() => packing.delete(history));
  packing.set(history, packed);
  await packed;
  return place;
}

async function packInto(place: string, trees: Trees, history: History): Promise<void> {
  const withFiles = (await storedBytes(trees)) > MAX_WHOLE_BYTES ? COMMITS_WITH_FILES : undefined;
  await mkdir(dirname(place), { recursive: true, mode: 0o700 });
  await using scratch = await temporaryFolder(dirname(place));
  await trees.git([...PACK, join(scratch.path, "pack")], { input: await objectsOf(trees, history, withFiles) });
  // Another process may have packed the same history first.
  await rename(scratch.path, place).catch((error) => {
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  });
  await evictIdle(dirname(place), KEPT_HISTORIES, IN_USE_MS);
}
