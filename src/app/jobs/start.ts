import { posix } from "node:path";
import { UserError } from "../../core/errors.js";
import type { Job } from "../../core/job.js";
import type { ProofOptions } from "../../core/proof.js";
import { NO_GRANTS, type RunSpec } from "../../core/run.js";
import type { Trees } from "../../git/trees.js";
import type { App } from "../app.js";
import { type GivenFile, pinBase, prepareSpec } from "../runs/specs.js";
import { type RunView, runView } from "../runs/views.js";
import { openTrees, treeOfBase } from "../runs/workspace.js";
import { folderOfJob, readJob, specOfJob } from "./job-file.js";

const NO_COMMIT = "0".repeat(40);

export interface JobRequest {
  file: GivenFile;
  fake?: boolean;
  maxSeconds?: number;
  proof?: Pick<ProofOptions, "sandbox" | "test_timeout_seconds">;
}

export function fakeSpec(job: Job, repository: string): RunSpec {
  const spec = specOfJob(job);
  const fake = { name: "fake" };
  return {
    ...spec,
    fake: true,
    repository,
    base: { commit: NO_COMMIT },
    grants: { ...NO_GRANTS, write: spec.grants.write },
    implementer: fake,
    auditor: job.review.require_agy === false ? undefined : fake,
    reviewer: fake,
  };
}

/** A job's paths start from its repository, and a grant for a file must not open a folder. */
async function checkPaths(app: App, trees: Trees, { base, grants }: RunSpec, folder: string): Promise<void> {
  const { root } = trees.checkout;
  if (root !== folder) {
    const hint = "Name the root in `repository`, and start allowed_paths from there.";
    throw new UserError("bad-job", `The job's repository, ${folder}, is a folder inside the checkout ${root}.`, hint);
  }
  const paths = [...(await trees.list(await treeOfBase(app, trees, base))).keys()];
  const isFolder = (given: string) => given === "." || paths.some((path) => path.startsWith(`${given}/`));
  const wrong = grants.write.find((given) => isFolder(posix.normalize(given)));
  if (wrong) throw new UserError("bad-job", `allowed_paths: ${wrong} is a folder.`, "Give it {kind: tree}.");
}

/** The job on its checkout as it is now. */
export async function pinJob(
  app: App,
  trees: Trees,
  job: Job,
  folder: string,
  { mayBeUnclean = false } = {},
): Promise<RunSpec> {
  const notClean = new UserError(
    "uncommitted-changes",
    `The job requires a clean baseline, and ${folder} has uncommitted changes.`,
    "Commit or stash them.",
  );
  const base = await pinBase(app, trees, job.gates.require_clean_baseline && !mayBeUnclean ? notClean : undefined);
  const spec = { ...specOfJob(job), repository: trees.checkout.root, base };
  await checkPaths(app, trees, spec, folder);
  return spec;
}

export function checkImplementer({ implementer }: Pick<RunSpec, "implementer">): void {
  if (!implementer) throw new UserError("bad-job", "The job names no implementer.", "Name one under `agents`.");
}

export function checkLive(spec: Pick<RunSpec, "grants" | "implementer">): void {
  checkImplementer(spec);
  if (spec.grants.live_provider) return;
  const hint = "Set gates.allow_network to true, or try the job offline with --fake.";
  throw new UserError("not-granted", "The job does not allow its agents to start.", hint);
}

/** Stores the run without driving it. */
export async function createJobRun(app: App, { file, fake, maxSeconds, proof }: JobRequest): Promise<RunView> {
  const job = readJob(file);
  const folder = await folderOfJob(job, file);
  if (fake) return runView(await app.store.runs.create(fakeSpec(job, folder)));
  checkLive(specOfJob(job));
  await using trees = await openTrees(app, folder);
  const pinned = await pinJob(app, trees, job, folder);
  const spec = await prepareSpec(app, {
    ...pinned,
    grants: { ...pinned.grants, max_seconds: maxSeconds },
    proof: { ...pinned.proof, ...proof },
  });
  return runView(await app.store.runs.create(spec));
}
