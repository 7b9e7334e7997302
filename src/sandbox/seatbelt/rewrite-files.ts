import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { lutimes, open, readlink, realpath, rename, rm, symlink, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { isWithin } from "../../core/paths.js";

/** Both programs fail for a file that they cannot read, and still list the others. */
function listed(program: string, args: string[]): Promise<string[]> {
  return new Promise((resolve) => {
    const options = { env: { PATH: "/usr/bin:/bin", LC_ALL: "C" }, maxBuffer: 2 ** 28 };
    execFile(program, args, options, (_error, stdout) => resolve(stdout.split("\0").filter(Boolean)));
  });
}

/** Rewrites the text files and links at or below `place` that hold one of `sought`, such as a venv's scripts. */
export async function rewriteFiles(
  place: string,
  sought: readonly string[],
  rewrite: (text: string) => string,
): Promise<void> {
  const [files, links] = await Promise.all([
    listed("grep", ["-rlIF", "--null", "-D", "skip", ...sought.flatMap((text) => ["-e", text]), "--", place]),
    listed("find", [place, "-type", "l", "-print0"]),
  ]);
  // Sandboxed code may have left links to the host's files.
  const isOwn = async (path: string) => isWithin(await realpath(path), place);
  for (const path of files) {
    if (await isOwn(path)) await rewriteFile(path, rewrite);
  }
  for (const path of links) {
    const target = await readlink(path);
    if (rewrite(target) === target || !(await isOwn(dirname(path)))) continue;
    await rm(path);
    await symlink(rewrite(target), path);
  }
}

/** Keeps the file's mode, and the time by which build caches know it. */
async function rewriteFile(path: string, rewrite: (text: string) => string): Promise<void> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const [stats, text] = await Promise.all([file.stat(), file.readFile("latin1")]).finally(() => file.close());
  if (rewrite(text) === text) return;
  const next = `${path}.repopilot`;
  await writeFile(next, rewrite(text), { encoding: "latin1", flag: "wx", mode: stats.mode });
  await lutimes(next, stats.atime, stats.mtime);
  await rename(next, path);
}
