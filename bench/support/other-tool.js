// Runs another tool in a project's own environment and sandbox, to compare with.
import { execFileSync } from "node:child_process";
import { join, posix } from "node:path";
import { writeCopy } from "../../dist/git/copy.js";
import { temporaryFolder } from "../../dist/git/temporary.js";
import { INSIDE } from "../../dist/sandbox/sandbox.js";

/** Where the tool sees `folder`, which keeps its own data. */
export const KEPT = "/repopilot/rival";

export function installPython(folder, ...args) {
  execFileSync("uv", ["pip", "install", "-q", "--target", join(folder, "lib"), ...args]);
}

export async function runTool({ trees, project, environment, sandbox, limits }, tree, folder, argv, env = {}) {
  const temporary = await temporaryFolder(trees.folder);
  const copy = join(temporary.path, "src");
  await writeCopy(trees, tree, copy);
  const exit = await sandbox.run({
    ...environment.command,
    argv,
    cwd: posix.join(INSIDE.source, project.folder),
    env: { CI: "1", ...environment.command.env, PYTHONPATH: `${KEPT}/lib`, ...env },
    mounts: [
      { source: copy, target: INSIDE.source, writable: true },
      { source: folder, target: KEPT, writable: true },
      ...(await environment.addInstalled(copy)),
    ],
    network: false,
    limits,
  });
  await temporary[Symbol.asyncDispose]();
  return exit;
}
