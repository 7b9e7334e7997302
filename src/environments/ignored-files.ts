// The files that `copy` in repopilot.yaml names. They are read from the checkout each time, and never kept in a cache.
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { joinPaths, pathMatcher } from "../core/paths.js";
import { fields, git } from "../git/git.js";
import type { Trees } from "../git/trees.js";
import { addFile } from "./sealed.js";

export interface IgnoredFile {
  path: string;
  /** Changes when the file does. */
  stamp: string;
}

export async function ignoredFiles({ checkout }: Trees, patterns: readonly string[]): Promise<IgnoredFile[]> {
  if (patterns.length === 0) return [];
  const starts = patterns.map((pattern) => `:(literal)${joinPaths(pattern.replace(/[^/]*[*?{].*/, "")) || "."}`);
  const listing = await git(["ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", ...starts], {
    cwd: checkout.root,
  });
  const files: IgnoredFile[] = [];
  for (const path of fields(listing).filter(pathMatcher(patterns))) {
    const stats = await lstat(join(checkout.root, path));
    if (stats.isFile()) files.push({ path, stamp: `${stats.size} ${stats.mtimeMs}` });
  }
  return files;
}

export async function copyIgnored({ checkout }: Trees, files: readonly IgnoredFile[], copy: string): Promise<void> {
  for (const { path } of files) await addFile(checkout.root, copy, path);
}
