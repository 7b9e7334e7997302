// Reads GitHub workflows, as far as their files tell.
import { type TreeFiles, textsOf } from "../git/tree-files.js";
import { dig, entriesOf, readYaml, stringsOf } from "./manifests.js";

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;

export type Variables = Record<string, string>;

/** What `${{ … }}` gives in the first job of the matrix. Undefined if it needs more than the file says. */
export function evaluated(text: string, job: unknown, env: Variables): string | undefined {
  const matrix = dig(job, "strategy", "matrix");
  const lookUp = (expression: string): unknown => {
    const [scope, name = "", ...keys] = expression.split(".");
    if (scope === "env") return env[name];
    if (scope === "matrix") return dig([dig(matrix, name) ?? dig(matrix, "include", "0", name)].flat()[0], ...keys);
    const [, service = "", port] = /^job\.services\.([\w-]+)\.ports\W+(\d+)\W*$/.exec(expression) ?? [];
    const mapped = stringsOf(dig(job, "services", service, "ports")).find((each) => each.includes(`:${port}`));
    return mapped?.split(":").at(-2) ?? port;
  };
  let isKnown = true;
  const filled = text.replace(/\$\{\{\s*(.*?)\s*\}\}/g, (_, expression: string) => {
    const value = lookUp(expression);
    isKnown &&= value !== undefined && typeof value !== "object";
    return String(value);
  });
  return isKnown ? filled : undefined;
}

/** The variables that a workflow, a job and a step set, each over those before it. */
export function environmentOf(owners: readonly unknown[], job: unknown): Variables {
  const env: Variables = {};
  for (const [name, text] of owners.flatMap((owner) => entriesOf(dig(owner, "env")))) {
    const value = typeof text === "object" ? undefined : evaluated(String(text), job, env);
    if (value !== undefined) env[name] = value;
  }
  return env;
}

/** The jobs of the workflows that hold this text, those about tests first. */
export async function workflowJobs(files: TreeFiles, holding: string) {
  const isAboutTests = (path: string) => Number(/test|\bci\b/.test(path));
  const paths = files.paths.filter((path) => WORKFLOW.test(path)).sort((a, b) => isAboutTests(b) - isAboutTests(a));
  return (await textsOf(files, paths))
    .filter(({ text }) => text.includes(holding))
    .flatMap(({ path, text }) => {
      const workflow = readYaml(text);
      return entriesOf(dig(workflow, "jobs")).map(([, job]) => ({ path, workflow, job }));
    });
}
