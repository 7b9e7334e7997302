// What users would otherwise pick to run fewer tests. Each runs in the project's own environment and sandbox.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import { writeCopy } from "../../dist/git/copy.js";
import { temporaryFolder } from "../../dist/git/temporary.js";
import { INSIDE } from "../../dist/sandbox/sandbox.js";

const KEPT = "/repopilot/rival";

/** `folder` keeps the rival's own data from commit to commit. */
async function secondsOf({ trees, project, environment, sandbox, limits }, tree, folder, argv, env = {}) {
  const temporary = await temporaryFolder(trees.folder);
  const copy = join(temporary.path, "src");
  await writeCopy(trees, tree, copy);
  const { code, output, duration_ms } = await sandbox.run({
    ...environment.command,
    argv,
    cwd: posix.join(INSIDE.source, project.folder),
    env: { CI: "1", ...environment.command.env, ...env },
    mounts: [
      { source: copy, target: INSIDE.source, writable: true },
      { source: folder, target: KEPT, writable: true },
      ...(await environment.addInstalled(copy)),
    ],
    network: false,
    limits,
  });
  await temporary[Symbol.asyncDispose]();
  // pytest's 5 means that no test was chosen.
  if (![0, 1, 5].includes(code)) throw new Error(`${argv.join(" ")} exited ${code}: ${output.slice(-1000)}`);
  return duration_ms / 1000;
}

const RIVALS = {
  pytest(folder) {
    execFileSync("uv", ["pip", "install", "-q", "--no-deps", "--target", join(folder, "lib"), "pytest-testmon==2.1.3"]);
    const argv = ["python", "-m", "pytest", "-q", "--testmon-forceselect"];
    const env = { PYTHONPATH: `${KEPT}/lib`, TESTMON_DATAFILE: `${KEPT}/data`, PYTHONHASHSEED: "0" };
    return async (prepared, { base, patched }) => {
      // This brings its own map up to the base.
      await secondsOf(prepared, base, folder, argv, env);
      return secondsOf(prepared, patched, folder, argv, env);
    };
  },
  vitest:
    (folder) =>
    (prepared, { patched, files }) =>
      secondsOf(prepared, patched, folder, ["vitest", "related", "--run", ...files.map(({ path }) => path)]),
};

/** Gives the seconds that this runner's rival takes for a patch. Undefined if it has none. */
export function rivalOf(runner, folder) {
  mkdirSync(folder, { recursive: true });
  return RIVALS[runner]?.(folder);
}
