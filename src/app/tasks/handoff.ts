import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parseJson } from "../../core/documents.js";
import { UserError } from "../../core/errors.js";
import { pathMatcher } from "../../core/paths.js";
import type { Inheritance } from "../../core/run.js";
import { hasReason, statusOf } from "../../core/status.js";
import { cancel, wrongState } from "../../run/decisions.js";
import { HANDOFF_SCHEMA, type Handoff, handoffOf } from "../../run/handoff.js";
import type { StoredRun } from "../../store/runs.js";
import type { App } from "../app.js";
import { findRun } from "../runs/runs.js";
import type { GivenFile } from "../runs/specs.js";
import type { RunView } from "../runs/views.js";
import { createTask, type TaskRequest } from "./task.js";

const handoffDocument = {
  schema: z.looseObject({
    schema: z.literal(HANDOFF_SCHEMA),
    run_id: z.string(),
    event_hash: z.string(),
    to: z.string(),
  }),
  code: "bad-handoff",
  hint: "`repopilot handoff ID --to AGENT --output FILE` writes one.",
};

export async function handOff(app: App, name: string, to: string): Promise<Handoff> {
  const stored = await findRun(app, name);
  const { run, attempts, events } = stored;
  if (["running", "applied"].includes(statusOf(run.state))) throw wrongState(run, "handed off");
  if (run.spec.kind === "verify" || run.spec.fake)
    throw new UserError("bad-usage", `Run ${run.id} has no task for an agent.`, "Name a run of `do` or `start`.");
  if (attempts.some((attempt) => hasReason(attempt, "hidden-tests"))) {
    const message = `Run ${run.id} failed its hidden tests, which no agent gets a second try at.`;
    throw new UserError("wrong-state", message, "Say more in the task, and start a new run.");
  }
  return handoffOf(stored, events[run.version - 1]?.hash ?? "", to.toLowerCase());
}

/** A handoff file holds only if the store gives the very same one now. */
async function openHandoff(app: App, { name, bytes }: GivenFile): Promise<{ handoff: Handoff; stored: StoredRun }> {
  const given = parseJson(handoffDocument, name, bytes);
  const stored = await findRun(app, given.run_id);
  const hint = `Make a new one with \`repopilot handoff ${stored.run.id} --to AGENT\`.`;
  const index = stored.events.findIndex(({ hash }) => hash === given.event_hash);
  if (index >= 0 && index < stored.run.version - 1)
    throw new UserError("stale-handoff", `Run ${stored.run.id} has moved on since ${name} was made.`, hint);
  const handoff = await handOff(app, stored.run.id, given.to);
  const [expected, actual]: Record<string, unknown>[] = [JSON.parse(JSON.stringify(handoff)), given];
  const key = Object.keys({ ...expected, ...actual }).find(
    (each) => !isDeepStrictEqual(expected?.[each], actual?.[each]),
  );
  if (key) throw new UserError("bad-handoff", `${name}: "${key}" is not what the run's records say.`, hint);
  for (const { patch_sha256, evidence_sha256 } of stored.attempts)
    for (const hash of [patch_sha256, evidence_sha256]) if (hash) await app.store.blobs.get(hash);
  return { handoff, stored };
}

export async function verifyHandoff(app: App, file: GivenFile): Promise<Handoff> {
  return (await openHandoff(app, file)).handoff;
}

/** The scope may be narrowed, never widened. */
function scopeOf({ allowed_paths }: Handoff, asked: string[] = []): string[] {
  const isInherited = (path: string) =>
    allowed_paths.includes(path) || (!/[*?{]|\.\./.test(path) && pathMatcher(allowed_paths)(path));
  const wider = allowed_paths.length > 0 && asked.find((path) => !isInherited(path));
  if (!wider) return asked.length > 0 ? asked : allowed_paths;
  const message = `--allow-write ${wider} is outside the scope that was handed off (${allowed_paths.join(", ")}).`;
  throw new UserError("not-granted", message, "Leave it out, or start a new run with the wider scope.");
}

function inheritanceOf({ run_id, spent, facts, patch }: Handoff, { run, attempts }: StoredRun): Inheritance {
  const attempt = patch?.carries_over ? attempts[patch.attempt - 1] : undefined;
  const earlier = run.spec.inherited;
  const { patch_sha256 = "", changed_files = [], evidence_sha256 } = attempt ?? {};
  return {
    run_id,
    spent,
    facts: [
      ...(earlier?.facts ?? []),
      ...facts.map(({ text }) => text),
      ...(run.notes ?? []).map((note) => `A person said: ${note}`),
    ],
    patch: attempt ? { patch_sha256, changed_files, evidence_sha256 } : earlier?.patch,
  };
}

const given = <T extends object>(values?: T) =>
  Object.fromEntries(Object.entries(values ?? {}).filter(([, value]) => value !== undefined)) as Partial<T>;

/** Stores the new run without driving it. Bounds and gates carry over; permissions must be given again. */
export async function createFromHandoff(
  app: App,
  file: GivenFile,
  request: Omit<TaskRequest, "task">,
): Promise<RunView> {
  const { handoff, stored } = await openHandoff(app, file);
  const { task, repository, base, grants, proof, job, auditor, reviewer } = stored.run.spec;
  const hasOwnSource = request.replay ?? request.tournament ?? request.candidates;
  const created = await createTask(
    { ...app, folder: repository },
    {
      ...request,
      task,
      agent: request.agent ?? (hasOwnSource ? undefined : handoff.to),
      grants: {
        max_seconds: grants.max_seconds,
        ...given(request.grants),
        write: scopeOf(handoff, request.grants?.write),
      },
      proof: {
        ...proof,
        allow_new_dependencies: false,
        ...given(request.proof),
        expect_fix: [...proof.expect_fix, ...(request.proof?.expect_fix ?? [])],
      },
    },
    { base, job, auditor, reviewer, inherited: inheritanceOf(handoff, stored) },
  );
  // Otherwise `watch` would wake the old run too, and the task would be paid for twice.
  if (statusOf(stored.run.state) === "paused" && created.agent)
    await cancel(app.store, stored, `It was handed off to run ${created.run_id}.`);
  return created;
}
