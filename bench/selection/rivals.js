// What users would otherwise pick to run fewer tests. Each runs in the project's own environment and sandbox.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import { writeCopy } from "../../dist/git/copy.js";
import { temporaryFolder } from "../../dist/git/temporary.js";
import { INSIDE } from "../../dist/sandbox/sandbox.js";

const KEPT = "/repopilot/rival";

/** `folder` keeps the rival's own data. */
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
  async pytest(prepared, base, folder) {
    execFileSync("uv", ["pip", "install", "-q", "--no-deps", "--target", join(folder, "lib"), "pytest-testmon==2.1.3"]);
    const argv = ["python", "-m", "pytest", "-q", "--testmon-forceselect"];
    const run = (tree, data) =>
      secondsOf(prepared, tree, folder, argv, {
        PYTHONPATH: `${KEPT}/lib`,
        TESTMON_DATAFILE: `${KEPT}/${data}/map`,
        PYTHONHASHSEED: "0",
      });
    mkdirSync(join(folder, "base"));
    await run(base, "base");
    return ({ patched }) => {
      // Each patch starts from the base's map, which a run would change.
      cpSync(join(folder, "base"), join(folder, patched), { recursive: true });
      return run(patched, patched);
    };
  },
  vitest:
    (prepared, _base, folder) =>
    ({ patched, files }) =>
      secondsOf(prepared, patched, folder, ["vitest", "related", "--run", ...files.map(({ path }) => path)]),
};

/** A function that gives the seconds that this runner's rival takes for a patch. Undefined if it has none. */
export function rivalOf(prepared, base, folder) {
  mkdirSync(folder, { recursive: true });
  return RIVALS[prepared.project.runner.name]?.(prepared, base, folder);
}
