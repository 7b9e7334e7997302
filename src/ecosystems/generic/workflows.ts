// The test commands of GitHub workflows.
import { joinPaths } from "../../core/paths.js";
import { quoted } from "../../core/shell.js";
import { dig, entriesOf, stringsOf } from "../../environments/manifests.js";
import { environmentOf, evaluated, workflowJobs } from "../../environments/workflows.js";
import type { TreeFiles } from "../../git/tree-files.js";
import { type CustomaryCommand, UNKNOWN } from "../../project/ecosystem.js";

export async function workflowCommands(files: TreeFiles, folder: string): Promise<CustomaryCommand[]> {
  return (await workflowJobs(files, "test")).flatMap(({ path, workflow, job }) => {
    const env = environmentOf([workflow, job], job);
    const system = evaluated(stringsOf(dig(job, "runs-on")).join(" "), job, env) ?? "";
    if (/windows|macos/i.test(system)) return [];
    return entriesOf(dig(job, "steps")).flatMap(([, step]) => {
      const places = [step, dig(job, "defaults", "run"), dig(workflow, "defaults", "run")];
      const [directory = ""] = places.flatMap((each) => stringsOf(dig(each, "working-directory")));
      const [run = ""] = stringsOf(dig(step, "run"));
      if (joinPaths(directory) !== folder || !/test|\b(tox|nox)\b/.test(run)) return [];
      const variables = environmentOf([workflow, job, step], job);
      // Addresses are the services' to give.
      const exports = Object.entries(variables)
        .filter(([name, value]) => /^\w+$/.test(name) && !/:\/\/|_(HOST|PORT)$/.test(`${value} ${name}`))
        .map(([name, value]) => `export ${name}=${quoted(value)}\n`);
      const line = run.replace(/\$\{\{.*?\}\}/g, (expression) => evaluated(expression, job, variables) ?? UNKNOWN);
      return [{ line: exports.join("") + line, why: `${path} runs its tests so`, isTestTask: false }];
    });
  });
}
