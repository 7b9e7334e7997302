// What the project is, on the base and with a patch. Nothing runs.
import type { Config } from "../core/config.js";
import { ifUserError } from "../core/errors.js";
import type { ProofOptions } from "../core/proof.js";
import { codebaseOf, isKnownCode } from "../ecosystems/ecosystems.js";
import type { Trees } from "../git/trees.js";
import { bothTexts, type ChangedFile, changedFiles } from "../patch/changed-files.js";
import type { Scope } from "../project/find.js";
import { detectProject, type Project, readConfig } from "../project/project.js";
import { classify } from "./classify.js";
import { changedTestsOf, type Patch } from "./inspection.js";

interface Context {
  trees: Trees;
  options: ProofOptions;
}

async function configOf({ trees, options }: Context, base: string): Promise<Config> {
  const config = await readConfig(trees, base);
  return { ...config, test: options.test_command ?? config.test };
}

export async function projectOf(context: Context, base: string, scope?: Scope): Promise<Project> {
  return detectProject(await codebaseOf(context.trees, base), await configOf(context, base), scope);
}

function scopeOf(files: readonly ChangedFile[]): Scope {
  const changes = files
    .filter(({ path }) => isKnownCode(path))
    .map((file) => {
      const [before, after] = bothTexts(file);
      return { path: file.path, before, after };
    });
  return { changedPaths: files.map(({ path }) => path), changes };
}

export async function studyPatch(
  context: Context,
  base: string,
  patched: string,
  whyNarrowed?: string,
): Promise<Patch> {
  const { trees, options } = context;
  const changed = await changedFiles(trees, base, patched);
  const project = await projectOf(context, base, { ...scopeOf(changed), whyNarrowed });
  const files = await classify(trees, project, patched, changed);
  const installs = options.allow_new_dependencies && files.some(({ dependencies }) => dependencies.length > 0);
  return { trees, project, base, patched, files, tests: await changedTestsOf(files), installs };
}

/** The project as the patch has it, if that can be read and is in the same folder. repopilot.yaml is still the base's. */
async function detectPatched(
  context: Context,
  { trees, project, base, patched, files }: Patch,
  whyNarrowed?: string,
): Promise<Project | undefined> {
  const scope = { ...scopeOf(files), whyNarrowed };
  const found = await detectProject(await codebaseOf(trees, patched), await configOf(context, base), scope).catch(
    ifUserError,
  );
  return found?.folder === project.folder ? found : undefined;
}

export async function patchedProject(context: Context, patch: Patch, whyNarrowed?: string): Promise<Project> {
  const { project, files } = patch;
  if (!files.some(({ role }) => role === "configuration")) return project;
  const found = await detectPatched(context, patch, whyNarrowed);
  return found ? { ...project, runner: found.runner, command: found.command } : project;
}

/** The checks of the test command as the patch has it. If that cannot be read, they are the base's. */
export async function checksOfPatch(context: Context, patch: Patch): Promise<string[]> {
  return ((await detectPatched(context, patch)) ?? patch.project).checks;
}
