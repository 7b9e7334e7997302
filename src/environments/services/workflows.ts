import type { TreeFiles } from "../../git/tree-files.js";
import { dig, entriesOf, stringsOf } from "../manifests.js";
import { environmentOf, evaluated, type Variables, workflowJobs } from "../workflows.js";
import { servicesOf, textValues, variablesForServices } from "./containers.js";
import type { ServicePlan } from "./service.js";

const RUNS_TESTS = /test|\b(tox|nox|jest|mocha|ava|coverage|verify|check|gradlew?)\b/;
const INSTALLS = /\b(install|add|sync)\b/;
const MAKES_DATABASE = /\bcreate database (?:if not exists )?[\\"`]*(\w+)|\bcreatedb (?:-\S+ \S+ )*(\w+)/gi;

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
  const env = environmentOf([workflow, job], job);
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
  return (await workflowJobs(files, "services:")).flatMap(({ path, workflow, job }) => planOf(workflow, job, path));
}
