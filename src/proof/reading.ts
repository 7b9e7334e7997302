import { listed } from "../core/text.js";
import type { ClassifiedFile } from "./classify.js";
import type { Reading } from "./judge.js";

/** What the patch's own text shows. */
export async function readFiles(files: readonly ClassifiedFile[], installed: boolean): Promise<Reading> {
  const doubts = files
    .filter(({ role }) => role === "configuration")
    .map(({ path, dependencies }) => ({
      code: "configuration-changed",
      message:
        dependencies.length > 0
          ? `${path} changes dependencies that the code imports: ${listed(dependencies)}.`
          : `${path} changes how the tests run.`,
      hint: "Tests cannot vouch for their own configuration. Read that change, then settle it with `repopilot approve`.",
      path,
    }));
  return { doubts, warnings: [], uninstalled: installed ? [] : files.flatMap(({ dependencies }) => dependencies) };
}
