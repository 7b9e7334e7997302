import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { UserError } from "../../core/errors.js";
import type { PlanStep } from "../../core/evidence.js";
import { VERSION } from "../../core/package.js";
import { codebaseOf } from "../../ecosystems/ecosystems.js";
import { recipeFor } from "../../environments/environment.js";
import type { Host } from "../../environments/package-manager.js";
import { detectServices } from "../../environments/services/detect.js";
import { chooseServer } from "../../environments/services/provide.js";
import { checkSandbox } from "../../environments/services/services.js";
import type { ChosenTool } from "../../environments/toolchains/tool.js";
import { workflowVersions } from "../../environments/toolchains/workflow-versions.js";
import { resolveCommit } from "../../git/checkout.js";
import { gitText } from "../../git/git.js";
import { treeFiles } from "../../git/tree-files.js";
import { placed } from "../../project/plan.js";
import { detectProject, readConfig } from "../../project/project.js";
import { openSandbox } from "../../sandbox/sandboxes.js";
import type { App } from "../app.js";
import { repositoryHere } from "../runs/runs.js";
import { openTrees } from "../runs/workspace.js";
import { describeService, describeTool, describeVariables } from "./environment-facts.js";

export interface Diagnosis {
  name: string;
  ok: boolean;
  detail: string;
  hint?: string;
}

const EVIDENCE: Record<PlanStep["kind"], string> = {
  build: "a build",
  "per-test": "a result for each test",
  "exit-code": "an exit code",
  check: "an exit code, apart from the suites",
};

/** Turns a `UserError` into a diagnosis, so that one fault does not hide the rest. */
export async function examine(name: string, look: () => Promise<string | Diagnosis[]>): Promise<Diagnosis[]> {
  try {
    const found = await look();
    return typeof found === "string" ? [{ name, ok: true, detail: found }] : found;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [{ name, ok: false, detail: error.message, hint: error.hint }];
  }
}

async function examineProject(app: App, sandbox: string | undefined): Promise<Diagnosis[]> {
  await using trees = await openTrees(app);
  const tree = await trees.treeOf(await resolveCommit(trees.checkout, "HEAD"));
  const project = await detectProject(await codebaseOf(trees, tree), await readConfig(trees, tree));
  const { config, folder, command, manager, managerWhy, plan } = project;
  const linesOf = (wanted: string) =>
    plan.steps.filter(({ kind }) => kind === wanted).map((step) => placed(step.folder, step.command));
  const diagnosis = (name: string, lines: readonly string[] = [], hint?: string): Diagnosis[] =>
    lines.length > 0 ? [{ name, ok: true, detail: lines.join("; "), hint }] : [];
  const { progress, signal } = app;
  const host: Host = {
    env: app.env,
    folder: join(trees.checkout.root, folder),
    usesImage: sandbox?.toLowerCase() === "docker",
    stated: config.toolchains,
    tested: await workflowVersions(await treeFiles(trees, tree)),
    downloads: { cacheFolder: join(app.home, "environments"), policy: "planned", progress, signal },
  };
  const services = await examine("services", async () => {
    const plan = await detectServices({ ...project, files: await treeFiles(trees, tree) });
    if (plan.services.length === 0) return [];
    checkSandbox((await openSandbox(sandbox)).name, plan);
    const servers = await Promise.all(plan.services.map((service) => chooseServer(host, service)));
    return [
      ...servers.flatMap(({ service, tool, warning }) =>
        diagnosis("service", [describeService(service), describeTool(tool)], warning?.message),
      ),
      ...diagnosis("variables", describeVariables(plan)),
    ];
  });
  const setUp = await examine("set-up", async () => {
    const chosen: ChosenTool[] = [];
    const recipe = await recipeFor(manager, await treeFiles(trees, tree, folder), {
      ...host,
      onChosen: (tool) => chosen.push(tool),
    });
    const tools = manager ? `${manager.name} on ${recipe.version}, because ${managerWhy}` : "no package manager";
    return [
      ...diagnosis("set-up", [tools, ...(config.setup ?? recipe.setup)]),
      ...diagnosis("toolchain", unique(chosen.map(describeTool))),
      ...diagnosis("build", [...(config.build ?? recipe.builds), ...linesOf("build")]),
    ];
  });
  const cannotPass = linesOf("per-test").length === 0;
  return [
    ...diagnosis(
      "tests",
      [`${command.argv.join(" ")}${folder && ` in ${folder}`}, because ${command.why}`],
      cannotPass
        ? "It gives only an exit code, so it can FAIL and never PASS. See `junit` in docs/configuration.md."
        : undefined,
    ),
    ...setUp,
    ...services,
    ...diagnosis(
      "plan",
      plan.steps.map((step, index) => `${index + 1}. ${placed(step.folder, step.command)}: ${EVIDENCE[step.kind]}`),
    ),
    ...diagnosis(
      "left out",
      plan.omissions.map(({ what }) => what),
      unique(plan.omissions.map(({ why }) => why)).join(" "),
    ),
    ...diagnosis("checks", [...config.checks, ...linesOf("check")]),
  ];
}

export async function doctor(app: App, { sandbox }: { sandbox?: string }): Promise<Diagnosis[]> {
  const diagnoses = await Promise.all([
    examine("repopilot", async () => `${VERSION} on Node ${process.versions.node}`),
    examine("git", () => gitText(["--version"], { cwd: "/" })),
    examine("store", async () => (app.store.engine === "sqlite" ? app.storeLocation : "PostgreSQL")),
    examine("sandbox", async () => (await openSandbox(sandbox)).name),
    examine("tests", async () => ((await repositoryHere(app)) ? examineProject(app, sandbox) : [])),
  ]);
  return diagnoses.flat();
}
