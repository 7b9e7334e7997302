// What mutmut finds in the lines that a patch changes. Its version 2 is the last that can be given a patch.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installPython, KEPT, runTool } from "../support/other-tool.js";

const SCRIPT = `python -m mutmut run --simple-output --no-progress --use-patch-file ${KEPT}/patch "$@"
for id in $(python -m mutmut result-ids survived); do python -m mutmut show "$id"; done >${KEPT}/survivors`;

/** `failing` are the tests that fail anyway, since mutmut needs a suite that passes. */
export async function runMutmut(prepared, { patch, code }, failing, folder) {
  if (!existsSync(join(folder, "lib"))) installPython(folder, "mutmut==2.5.1", "whatthepatch");
  writeFileSync(join(folder, "patch"), await patch.trees.diff(patch.base, patch.patched));
  const pytest = ["python -m pytest -xq", ...failing.map(({ id }) => `--deselect=${id.split("[")[0]}`)].join(" ");
  // mutmut takes any other exit code, such as that of tests which cannot be loaded, for a survivor.
  const runner = `sh -c '${pytest} || exit 1'`;
  const argv = ["sh", "-c", SCRIPT, "sh", "--paths-to-mutate", code.join(), "--runner", runner];
  const { output, duration_ms } = await runTool(prepared, patch.patched, folder, argv);
  if (!output.includes("Checking mutants")) throw new Error(`mutmut did not start: ${output.slice(-1000)}`);
  const survivors = readFileSync(join(folder, "survivors"), "utf8").match(/(?<=^\+(?!\+\+)).*/gm) ?? [];
  return { seconds: duration_ms / 1000, survivors: survivors.map((line) => line.trim()) };
}
