import { lstatSync } from "node:fs";
import { join } from "node:path";
import { hashJson } from "../core/hash.js";
import { fields, git } from "./git.js";

/** What stands before the path in each kind of line of `git status --porcelain=v2`. */
const BEFORE_PATH = /^(1( \S+){7}|u( \S+){9}|\?) /;

function stampOf(path: string): number[] | undefined {
  try {
    const { size, mtimeMs, ctimeMs } = lstatSync(path);
    return [size, mtimeMs, ctimeMs];
  } catch {
    // Deleted, or its folder is now a file: the status line says so.
    return undefined;
  }
}

/** HEAD, and a fingerprint that changes whenever HEAD or a file does. It costs one git process, and a snapshot five. */
export async function workingState(root: string): Promise<{ head?: string; fingerprint: string }> {
  const form = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
  const scope = ["--untracked-files=all", "--ignore-submodules"];
  const lines = fields(await git(["-c", "core.fsmonitor=false", "status", ...form, ...scope], { cwd: root }));
  const changed = lines.filter((line) => BEFORE_PATH.test(line));
  return {
    head: /^# branch\.oid ([0-9a-f]+)$/.exec(lines[0] ?? "")?.[1],
    fingerprint: hashJson([lines, changed.map((line) => stampOf(join(root, line.replace(BEFORE_PATH, ""))))]),
  };
}
