import { driveRun } from "../../src/app/runs/drive.js";
import { createTask } from "../../src/app/tasks/task.js";
import { ANALYSIS, FIX, patchReply, ROUND, scriptedModel } from "../support/model.js";
import { CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

export const TASK = "Round the total to the nearest cent";
/** Another patch that passes. */
export const TIDIER_FIX = patchReply(ROUND, ["src/cart.js", "too much off", "more than all off"]);
export const BREAKS = patchReply(ROUND, ["src/cart.js", "RangeError", "TypeError"]);
export const DECLINES = { summary: "", edits: [], cannot_do: "Which way does half a cent go?" };
export const APPROVES = { decision: "APPROVE", summary: "Fine.", findings: [] };
export const ASKS = { decision: "HUMAN_DECISION", summary: "Should half a cent go up?", findings: [] };
export const objects = (finding) => ({ decision: "REQUEST_CHANGES", summary: "Not yet.", findings: [finding] });
export const RUN = { run: true, write: ["src"] };
/** A call is charged $0.0011 for its 1,100 tokens, and reserves about $0.02. */
export const PRICED = { REPOPILOT_MODEL_PRICE: "1,1" };

/**
 * The cart, with a model that takes every role. `script` has the replies to each kind of request (`patch`, `audit`,
 * `review`) in turn; the last one repeats.
 */
export async function cartWithModel(script = {}, files = CART, env = {}) {
  const replies = { analysis: [ANALYSIS], patch: [FIX], audit: [APPROVES], review: [APPROVES], ...script };
  const asked = { analysis: [], patch: [], audit: [], review: [] };
  const model = await scriptedModel([
    (body) => {
      const [kind] = body.response_format.json_schema.name.split("-");
      const count = asked[kind].push(body.messages.map(({ content }) => content).join("\n"));
      const reply = replies[kind][Math.min(count, replies[kind].length) - 1];
      return typeof reply === "function" ? reply() : reply;
    },
  ]);
  const repo = tempRepo(files);
  Object.assign(repo.env, model.env, env);
  const app = await repo.app();
  return {
    repo,
    app,
    /** The prompts, by kind. */
    asked,
    flags: model.flags,
    /** `do --agent model`, in this process. */
    async start({ grants, ...request } = {}) {
      const created = await createTask(app, {
        task: TASK,
        agent: "model",
        grants: { live_provider: true, ...grants },
        ...request,
      });
      return driveRun(app, created.run_id);
    },
    /** Makes a person's decision, and drives the run to its next stop. */
    async decide(record, { run_id }, decision) {
      await record(app, run_id, decision);
      return driveRun(app, run_id);
    },
    async [Symbol.asyncDispose]() {
      for (const each of [app, model, repo]) await each[Symbol.asyncDispose]();
    },
  };
}

/** A job file for `repo`. YAML takes JSON. */
export function jobFile(repo, keys = {}) {
  const job = {
    name: "rounding",
    objective: TASK,
    repository: repo.root,
    allowed_paths: [{ kind: "tree", path: "src" }],
    agents: { implementer: "model" },
    ...keys,
    gates: { allow_network: true, ...keys.gates },
  };
  const bytes = Buffer.from(JSON.stringify(job, null, 2));
  return { name: repo.save("job.yaml", bytes), bytes };
}

export async function statesOf({ store }, id) {
  return (await store.runs.events(id)).map(({ data }) => data.to);
}
