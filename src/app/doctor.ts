import { UserError } from "../core/errors.js";
import { VERSION } from "../core/package.js";
import { resolveCommit } from "../git/checkout.js";
import { gitText } from "../git/git.js";
import { treeFiles } from "../git/tree-files.js";
import { detectProject, readConfig } from "../runners/project.js";
import { openSandbox } from "../sandbox/sandboxes.js";
import type { App } from "./app.js";
import { repositoryHere } from "./runs.js";
import { openTrees } from "./workspace.js";

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
  hint?: string;
}

/** Turns a `UserError` into a finding, so that one fault does not hide the rest. */
export async function examine(name: string, look: () => Promise<string | Finding[]>): Promise<Finding[]> {
  try {
    const found = await look();
    return typeof found === "string" ? [{ name, ok: true, detail: found }] : found;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [{ name, ok: false, detail: error.message, hint: error.hint }];
  }
}

async function examineProject(app: App): Promise<Finding[]> {
  await using trees = await openTrees(app);
  const tree = await trees.treeOf(await resolveCommit(trees.checkout, "HEAD"));
  const { folder, command, manager, managerWhy } = await detectProject(trees, tree, await readConfig(trees, tree));
  const recipe = await manager?.recipe(await treeFiles(trees, tree, folder), {
    env: app.env,
    folder: trees.checkout.root,
  });
  return [
    {
      name: "tests",
      ok: true,
      detail: `${command.argv.join(" ")}${folder && ` in ${folder}`}, because ${command.why}`,
    },
    ...(recipe
      ? [{ name: "set-up", ok: true, detail: `${manager?.name} on ${recipe.version}, because ${managerWhy}` }]
      : []),
  ];
}

export async function doctor(app: App, { sandbox }: { sandbox?: string }): Promise<Finding[]> {
  const findings = await Promise.all([
    examine("repopilot", async () => `${VERSION} on Node ${process.versions.node}`),
    examine("git", () => gitText(["--version"], { cwd: "/" })),
    examine("store", async () => (app.store.engine === "sqlite" ? app.storeLocation : "PostgreSQL")),
    examine("sandbox", async () => (await openSandbox(sandbox)).name),
    examine("tests", async () => ((await repositoryHere(app)) ? examineProject(app) : [])),
  ]);
  return findings.flat();
}
