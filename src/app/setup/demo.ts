import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { hasCode, UserError } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { git } from "../../git/git.js";
import { PRISTINE } from "../../git/trees.js";
import type { App } from "../app.js";
import { type Verified, verify } from "../proofs/verify.js";
import { driveRun } from "../runs/drive.js";
import { getDiff } from "../runs/runs.js";
import type { RunView } from "../runs/views.js";
import { createTask } from "../tasks/task.js";

export type DemoLanguage = "node" | "python";

export interface DemoScene extends Verified {
  name: "cheat" | "honest";
  diff: Buffer;
}

/** A patch of the demo: `assets/demo/LANGUAGE/NAME.patch`. */
function demoPatch(language: DemoLanguage, name: string): Promise<Buffer> {
  return readFile(packagePath(`assets/demo/${language}/${name}.patch`));
}

/** Makes a small repository with one bug and a test that shows it. Without a folder, it is kept in the home folder. */
export async function createDemoRepository(app: App, language: DemoLanguage, directory?: string): Promise<string> {
  const cwd = resolve(directory ?? join(app.home, "demo", `${language}-${Date.now().toString(36)}`));
  const inside = await readdir(cwd).catch((error) => (hasCode(error, "ENOENT") ? [] : undefined));
  if (inside?.length !== 0)
    throw new UserError("not-empty", `${cwd} is not an empty folder.`, "Name a new or empty one.");
  const files: Record<string, string[]> = JSON.parse(
    await readFile(packagePath(`assets/demo/${language}/project.json`), "utf8"),
  );
  for (const [path, lines] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), `${lines.join("\n")}\n`);
  }
  const author = ["-c", "user.name=RepoPilot", "-c", "user.email=repopilot@localhost"];
  for (const args of [
    ["init", "--quiet", "--initial-branch=main"],
    ["add", "--all"],
    [...author, "commit", "--quiet", "-m", "Add the cart"],
  ]) {
    await git(args, { cwd, env: PRISTINE });
  }
  return cwd;
}

/** Two patches that both make the plain test command exit 0, through the real pipeline. */
export async function* playDemo(app: App, language: DemoLanguage, folder: string): AsyncGenerator<DemoScene> {
  for (const name of ["cheat", "honest"] as const) {
    const verified = await verify(
      { ...app, folder },
      { patch: await demoPatch(language, name), title: `the demo's ${name} patch` },
    );
    yield { ...verified, name, diff: (await getDiff(app, verified.run.run_id)).diff };
  }
}

/** A cheat, a fix that only suits the base's tests, and a fix that brings the test to tell the two apart. */
export async function playTournamentDemo(app: App, language: DemoLanguage, folder: string): Promise<RunView> {
  const arms = ["cheat", "hasty", "tested"];
  const { run_id } = await createTask(
    { ...app, folder },
    {
      task: "Round the total to the nearest cent",
      candidates: await Promise.all(
        arms.map(async (arm) => ({ name: `${arm}.patch`, bytes: await demoPatch(language, arm) })),
      ),
      grants: { run: true, write: ["."] },
    },
  );
  return driveRun(app, run_id);
}
