import { type Checkpoint, parseCheckpoint } from "../../core/checkpoint.js";
import type { Job } from "../../core/job.js";
import type { Draft, RunSpec } from "../../core/run.js";
import { draftOfProposal } from "../../run/drafts.js";
import { move } from "../../run/transitions.js";
import { now } from "../../store/schema.js";
import type { App } from "../app.js";
import type { GivenFile } from "../runs/specs.js";
import { type RunView, runView } from "../runs/views.js";
import { openTrees, treeOfBase } from "../runs/workspace.js";
import { folderOfJob, readJob } from "./job-file.js";
import { checkImplementer, fakeSpec, pinJob } from "./start.js";

/** The older workflow's agents worked in the checkout, so its uncommitted changes are their patch. */
async function takeOver(app: App, job: Job, folder: string, { hasPatch }: Checkpoint): Promise<[RunSpec, Draft?]> {
  await using trees = await openTrees(app, folder);
  const spec = await pinJob(app, trees, job, folder, { mayBeUnclean: hasPatch });
  checkImplementer(spec);
  if (!hasPatch || !spec.base.uncommitted_sha256) return [spec];
  const { commit } = spec.base;
  const [base, tree] = [await trees.treeOf(commit), await treeOfBase(app, trees, spec.base)];
  const proposal = { kind: "patch", tree, summary: "The checkout's uncommitted changes." } as const;
  return [{ ...spec, base: { commit } }, await draftOfProposal({ store: app.store, trees, base }, proposal, spec)];
}

/** Stores a run that stands where the checkpoint stood. It drives nothing. */
export async function migrateLegacy(app: App, jobFile: GivenFile, file: GivenFile, fake = false): Promise<RunView> {
  const [job, checkpoint] = [readJob(jobFile), parseCheckpoint(file.name, file.bytes)];
  const folder = await folderOfJob(job, jobFile);
  const [spec, draft] = fake ? [fakeSpec(job, folder)] : await takeOver(app, job, folder, checkpoint);
  const imported = await move(app.store, await app.store.runs.create(spec), {
    to: checkpoint.state,
    cause: "imported",
    changes: checkpoint.changes,
    attempts: draft && [{ ...draft, number: 1, created_at: now() }],
  });
  return runView(imported);
}
