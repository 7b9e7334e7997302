import { readdir, readFile, realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { ifMissing, UserError } from "../../core/errors.js";
import { isWithin } from "../../core/paths.js";
import type { HiddenTests } from "../../proof/hidden.js";
import type { App } from "../app.js";
import { currentTrees, openTrees } from "../runs/workspace.js";

const MAX_BYTES = 20 * 1024 * 1024;
const LITTER = /(^|\/)(\.git|__pycache__|\.pytest_cache|node_modules)\//;

/** Stores a folder's files with the run, so that it can be resumed anywhere. Returns their hash. */
export async function storeHiddenTests(app: App, folder: string): Promise<string> {
  const refuse = (why: string, hint: string) =>
    new UserError("bad-hidden-tests", `--hidden-tests ${folder} ${why}.`, hint);
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(ifMissing);
  const paths = (entries ?? [])
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !LITTER.test(path));
  if (paths.length === 0) throw refuse("is not a folder with files in it", "Name a folder that holds the tests.");

  await using trees = await openTrees(app);
  const inside = relative(trees.checkout.root, await realpath(folder));
  const visible = [...(await trees.list((await currentTrees(trees)).working)).keys()];
  if (visible.some((path) => isWithin(path, inside))) {
    throw refuse("is part of the checkout, where agents can read it", "Move it outside, or have git ignore it.");
  }
  const files: HiddenTests = {};
  let size = 0;
  for (const path of paths.sort()) {
    const bytes = await readFile(join(folder, path));
    size += bytes.length;
    if (size > MAX_BYTES)
      throw refuse(`holds more than ${MAX_BYTES / 2 ** 20} MB`, "Keep only the tests and their fixtures there.");
    files[path] = bytes.toString("base64");
  }
  return await app.store.blobs.putJson(files);
}
