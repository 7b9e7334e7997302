// The project's tests, for an agent that is still at work. Nothing that they show is evidence.
import type { ProjectTests } from "../agents/agent.js";
import { inFolder } from "../core/shell.js";
import { knownBase } from "../proof/baseline.js";
import { prepareBase, preparePatch } from "../proof/prepare.js";
import { runSuite } from "../proof/run-suite.js";
import { reachOf, testFilesOf } from "../proof/selection/reach.js";
import { affectedScope } from "../proof/selection/scopes.js";
import { failuresIn } from "./agent-input.js";
import type { Workspace } from "./step.js";

/** Describes what fails among the tests that a tree's changes affect, or among all if that cannot be told. */
export async function runAffectedTests(workspace: Workspace, tree: string): Promise<string> {
  const { store, base } = workspace;
  const proofContext = await workspace.proofContext();
  // Only a patch that is handed in gets its new dependencies, since a failed install would end the run.
  const options = { ...proofContext.options, allow_new_dependencies: false };
  const { patch, projects } = await preparePatch({ ...proofContext, options }, base, tree);
  const known = await knownBase(projects.baseline, store, base);
  const testFiles = await testFilesOf(patch, known.suite);
  const reach = await reachOf(patch, known, testFiles);
  const affected = affectedScope(reach, known, testFiles, options);
  const scope = reach.whyAll || typeof affected === "string" ? undefined : affected;
  return failuresIn(await runSuite({ ...projects.proposed, scope }, tree));
}

function inTurn(lines: readonly string[]): string {
  return lines
    .map((line) => (/[;&|\n#]/.test(line) ? `(${line}${/[\n#]/.test(line) ? "\n" : ""})` : line))
    .join(" && ");
}

export async function projectTestsOf(workspace: Workspace): Promise<ProjectTests> {
  const { project, environment, limits } = await prepareBase(await workspace.proofContext(), workspace.base);
  const builds = environment.builds.map((line) => inFolder(project.folder, line));
  return { environment, limits, build: inTurn(builds), command: inTurn([...builds, ...project.lines]) };
}
