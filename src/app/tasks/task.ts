import { basename } from "node:path";
import { readReplay } from "../../agents/replay.js";
import { UserError } from "../../core/errors.js";
import { type Arm, NO_GRANTS, type RunSpec } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import type { Trees } from "../../git/trees.js";
import { inspectPatch } from "../../patch/inspect.js";
import { draftOf, draftOfProposal } from "../../run/drafts.js";
import type { App } from "../app.js";
import { proofOptions, writablePaths } from "../proofs/requests.js";
import { type GivenFile, pinBase, prepareSpec } from "../runs/specs.js";
import { type RunView, runView } from "../runs/views.js";
import { openTrees, treeOfBase } from "../runs/workspace.js";
import { checkRequest, type TaskRequest } from "./task-request.js";

export type { TaskRequest };

const choiceOf = (name?: string) => (name === undefined ? undefined : { name: name.toLowerCase() });

const uncommittedChanges = () =>
  new UserError(
    "uncommitted-changes",
    "The checkout has uncommitted changes, so it can only be planned on.",
    "Commit or stash them, or make them part of the base with --include-uncommitted.",
  );

/** Stores the `Draft` of a replay proposal, or of a file that is named as a patch. */
export async function supply(app: App, trees: Trees, spec: RunSpec, { name, bytes }: GivenFile): Promise<string> {
  const { store } = app;
  const base = await treeOfBase(app, trees, spec.base);
  const draft = /\.(patch|diff)$/i.test(name)
    ? await draftOf(store, await inspectPatch(trees, base, Buffer.from(bytes), spec.grants.write))
    : await draftOfProposal({ store, trees, base }, await readReplay(trees, base, name, bytes), spec);
  return store.blobs.putJson(draft);
}

async function armsOf(app: App, trees: Trees, spec: RunSpec, request: TaskRequest): Promise<Arm[] | undefined> {
  const { tournament, candidates } = request;
  if (!candidates) return tournament?.map((name) => ({ name: name.toLowerCase(), agent: choiceOf(name) }));
  const names = candidates.map(({ name }) => basename(name));
  const arms: Arm[] = [];
  for (const [index, file] of candidates.entries()) {
    const own = basename(file.name);
    const name = names.indexOf(own) === index ? own : `${own} #${index + 1}`;
    arms.push({ name, supplied_sha256: await supply(app, trees, spec, file) });
  }
  return arms;
}

/**
 * Stores the run without driving it. No run is stored if the request cannot be carried out. `handedOff` is what it
 * takes over from an earlier run.
 */
export async function createTask(
  app: App,
  request: TaskRequest,
  handedOff?: Pick<RunSpec, "base" | "inherited" | "job" | "auditor" | "reviewer">,
): Promise<RunView> {
  await using trees = await openTrees(app);
  const grants = { ...NO_GRANTS, ...request.grants, write: writablePaths(trees, request.grants?.write) };
  const agent = checkRequest(request, grants);
  const mustBeClean = agent !== undefined && !request.includeUncommitted;
  const plan: RunSpec = {
    kind: "do",
    task: redact(request.task.trim()),
    repository: trees.checkout.root,
    base: handedOff?.base ?? (await pinBase(app, trees, mustBeClean ? uncommittedChanges() : undefined)),
    grants: agent ? grants : NO_GRANTS,
    proof: proofOptions({ ...request.proof, require_fix: request.proof?.require_fix ?? "if-failing" }),
    max_attempts: request.replay || request.candidates ? 1 : (request.maxAttempts ?? 3),
    retrieval_limit: request.retrievalLimit ?? 8,
    inherited: handedOff?.inherited,
    job: handedOff?.job,
  };
  if (!agent) return runView(await app.store.runs.create(plan));
  const spec = await prepareSpec(app, {
    ...plan,
    implementer: { name: agent },
    auditor: choiceOf(request.auditor) ?? handedOff?.auditor,
    reviewer: choiceOf(request.reviewer) ?? handedOff?.reviewer,
    supplied_sha256: request.replay && (await supply(app, trees, plan, request.replay)),
    reproduce: request.reproduce,
    arms: await armsOf(app, trees, plan, request),
  });
  return runView(await app.store.runs.create(spec));
}
