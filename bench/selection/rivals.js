// What users would otherwise pick to run fewer tests.
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { installPython, KEPT, runTool } from "../support/other-tool.js";

async function secondsOf(prepared, tree, folder, argv, env) {
  const { code, output, duration_ms } = await runTool(prepared, tree, folder, argv, env);
  // pytest's 5 means that no test was chosen.
  if (![0, 1, 5].includes(code)) throw new Error(`${argv.join(" ")} exited ${code}: ${output.slice(-1000)}`);
  return duration_ms / 1000;
}

const RIVALS = {
  async pytest(prepared, base, folder) {
    installPython(folder, "--no-deps", "pytest-testmon==2.1.3");
    const argv = ["python", "-m", "pytest", "-q", "--testmon-forceselect"];
    const run = (tree, data) =>
      secondsOf(prepared, tree, folder, argv, {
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
