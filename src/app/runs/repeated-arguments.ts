// A run keeps its job, proposal and grants. Users may give them again, and then they must be the same.
import { UserError } from "../../core/errors.js";
import type { Draft, Run } from "../../core/run.js";
import type { App } from "../app.js";
import { findRun } from "./runs.js";
import type { GivenFile } from "./specs.js";

export interface RepeatedArguments {
  job?: GivenFile;
  replay?: GivenFile;
  fake?: boolean;
  run?: boolean;
}

async function isSameJob({ spec }: Run, file: GivenFile): Promise<boolean> {
  const { readJob, specOfJob } = await import("../jobs/job-file.js");
  return specOfJob(readJob(file)).job?.sha256 === spec.job?.sha256;
}

async function isSameProposal(app: App, { spec }: Run, file: GivenFile): Promise<boolean> {
  if (!spec.supplied_sha256) return false;
  const [{ supply }, { openTrees }] = await Promise.all([import("../tasks/task.js"), import("./workspace.js")]);
  await using trees = await openTrees(app, spec.repository);
  const patchOf = async (hash: string) => (await app.store.blobs.getJson<Draft>(hash)).patch_sha256;
  return (await patchOf(await supply(app, trees, spec, file))) === (await patchOf(spec.supplied_sha256));
}

/** Returns the run's whole ID. */
export async function checkRepeatedArguments(app: App, name: string, given: RepeatedArguments): Promise<string> {
  const { run } = await findRun(app, name);
  const differs = (what: string, hint = "Leave it out to go on as the run was started, or start a new run.") =>
    new UserError("differs-from-run", `Run ${run.id} was not started with ${what}.`, hint);
  if (given.fake && !run.spec.fake) throw differs("--fake");
  if (given.run && !run.spec.grants.run) throw differs("--run", "`repopilot approve` lets each of its patches run.");
  if (given.job && !(await isSameJob(run, given.job))) throw differs(`the job that ${given.job.name} now holds`);
  if (given.replay && !(await isSameProposal(app, run, given.replay)))
    throw differs(`the proposal that ${given.replay.name} now holds`);
  return run.id;
}
