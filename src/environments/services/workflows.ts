import { type TreeFiles, textsOf } from "../../git/tree-files.js";
import { dig, entriesOf, readYaml, stringsOf } from "../manifests.js";
import { servicesOf, textValues, variablesForServices } from "./containers.js";
import type { ServicePlan } from "./service.js";

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const RUNS_TESTS = /test|\b(tox|nox|jest|mocha|ava|coverage|verify|check|gradlew?)\b/;
const INSTALLS = /\b(install|add|sync)\b/;
const MAKES_DATABASE = /\bcreate database (?:if not exists )?[\\"`]*(\w+)|\bcreatedb (?:-\S+ \S+ )*(\w+)/gi;

type Variables = Record<string, string>;

/** What `${{ … }}` gives in the first job of the matrix. Undefined if it needs more than the file says. */
function evaluated(text: string, job: unknown, env: Variables): string | undefined {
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

function planOf(workflow: unknown, job: unknown, source: string): ServicePlan[] {
  const steps = entriesOf(dig(job, "steps")).map(([, step]) => step);
  const linesOf = (step: unknown) => stringsOf(dig(step, "run")).flatMap((text) => text.split("\n"));
  const testSteps = steps.filter((step) => linesOf(step).some((line) => RUNS_TESTS.test(line) && !INSTALLS.test(line)));
  if (testSteps.length === 0) return [];
  const envOf = (owner: unknown, outer: Variables): Variables => {
    const own = Object.entries(textValues(dig(owner, "env"))).map(([name, text]) => [
      name,
      evaluated(text, job, outer),
    ]);
    return Object.fromEntries(own.filter(([, value]) => value !== undefined));
  };
  const ofWorkflow = envOf(workflow, {});
  const env = { ...ofWorkflow, ...envOf(job, ofWorkflow) };
  const made = [...steps.flatMap(linesOf).join("\n").matchAll(MAKES_DATABASE)].map(([, a, b]) => a ?? b ?? "");
  const services = entriesOf(dig(job, "services")).flatMap(([name, entry]) => {
    const image = String(dig(entry, "image") ?? entry);
    const container = {
      name,
      image: evaluated(image, job, env) ?? image.replace(/:.*/, ""),
      env: envOf(entry, env),
      ports: stringsOf(dig(entry, "ports")).flatMap((each) => evaluated(each, job, env) ?? []),
      command: String(dig(entry, "command") ?? ""),
    };
    return servicesOf(container, source, dig(job, "container") !== undefined);
  });
  const forTests: Variables = Object.assign({}, env, ...testSteps.toReversed().map((step) => envOf(step, env)));
  // It says which of Django's settings go with these services.
  const { DJANGO_SETTINGS_MODULE: value } = forTests;
  return [
    {
      services: services.map((each) =>
        each.kind === "redis" ? each : { ...each, databases: [...each.databases, ...made] },
      ),
      variables: [
        ...variablesForServices(forTests, source),
        ...(value ? [{ name: "DJANGO_SETTINGS_MODULE", value, source }] : []),
      ],
    },
  ];
}

/** A plan for each job that runs tests and has services. */
export async function workflowPlans(files: TreeFiles): Promise<ServicePlan[]> {
  const isAboutTests = (path: string) => Number(/test|\bci\b/.test(path));
  const paths = files.paths.filter((path) => WORKFLOW.test(path)).sort((a, b) => isAboutTests(b) - isAboutTests(a));
  return (await textsOf(files, paths))
    .filter(({ text }) => text.includes("services:"))
    .flatMap(({ path, text }) => {
      const workflow = readYaml(text);
      return entriesOf(dig(workflow, "jobs")).flatMap(([, job]) => planOf(workflow, job, path));
    });
}
