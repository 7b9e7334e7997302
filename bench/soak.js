// Kills a job's process at random moments, and checks that the run ends as if nothing had happened.
// Usage: node bench/soak.js [--kills 200] [--seed 1] [--lanes 1], where lanes are runs that share the store at once
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { createJobRun } from "../dist/app/jobs/start.js";
import { createDemoRepository } from "../dist/app/setup/demo.js";
import { together } from "../dist/core/collections.js";
import { packagePath } from "../dist/core/package.js";
import { removeFolder } from "../dist/git/temporary.js";

const { values } = parseArgs({
  options: {
    kills: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
    lanes: { type: "string", default: "1" },
  },
});

const FINDING = "Name the share that is left to pay.";
const ATTEMPT = ["SCOPE_VALIDATION", "FAST_TESTS", "AUDIT", "REVIEW"];
const STATES = [
  ...["CREATED", "PLAN_VALIDATION", "BASELINE_VALIDATION", "IMPLEMENTATION", ...ATTEMPT],
  ...["CORRECTION", ...ATTEMPT, "FINAL_TESTS", "READY_FOR_HUMAN_REVIEW"],
];
/** One analysis; then a patch, an audit and a review for each attempt. */
const CALLS = 7;

let draws = 0;
const random = () => createHash("sha256").update(`${values.seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;

/** The same question always gets the same answer: the review turns down the first patch and takes the second. */
function replyTo(kind, prompt) {
  if (kind === "analysis") return { summary: "Round it." };
  if (kind === "patch") {
    const new_snippet = prompt.includes(FINDING) ? "/* the share to pay */ Math.round" : "Math.round";
    const edit = { path: "cart.js", action: "replace", original_snippet: "Math.floor", new_snippet };
    return { summary: "Round it.", edits: [edit] };
  }
  const isContent = kind === "audit" || prompt.includes("the share to pay");
  return { decision: isContent ? "APPROVE" : "REQUEST_CHANGES", summary: "", findings: isContent ? [] : [FINDING] };
}

/** By run: each one calls the model by its own ID. */
const requests = new Map();
const model = createServer(async (request, response) => {
  const body = await json(request).catch(() => undefined);
  if (!body) return;
  requests.set(body.model, (requests.get(body.model) ?? 0) + 1);
  const content = JSON.stringify(replyTo(body.response_format.json_schema.name, JSON.stringify(body.messages)));
  // Long enough for some kills to find a call in flight.
  await sleep(100);
  const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ choices, usage: { prompt_tokens: 1000, completion_tokens: 100 } }));
});
await once(model.listen(0, "127.0.0.1"), "listening");

const home = mkdtempSync(join(tmpdir(), "repopilot-soak-"));
const env = {
  PATH: process.env.PATH,
  REPOPILOT_HOME: home,
  REPOPILOT_EMBEDDINGS: "none",
  OPENAI_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
  OPENAI_MODEL: "scripted",
};
const app = await openApp({ folder: home, env });
const { runs, calls } = app.store;
let killsLeft = Number(values.kills);
const report = { kills: 0, runs: 0, calls_cut_off: 0, kills_by_state: {} };

/** Kills the process a moment after it has taken the run and made up to two moves. False if it ends first. */
async function resumeAndKill(id) {
  const mayKill = killsLeft > 0;
  if (mayKill) killsLeft--;
  const child = spawn(process.execPath, [packagePath("bin/repopilot.js"), "resume", id], {
    env: { ...env, OPENAI_MODEL: id },
    stdio: "ignore",
  });
  const exit = once(child, "exit");
  const [target, delay] = [(await runs.versionOf(id)) + Math.floor(random() * 3), random() ** 3 * 1500];
  const isThere = async () => (await app.store.leases.isHeld(`run ${id}`)) && (await runs.versionOf(id)) >= target;
  while (mayKill && child.exitCode === null && !(await isThere())) await sleep(25);
  if (mayKill) setTimeout(() => child.kill("SIGKILL"), delay).unref();
  const [code, signal] = await exit;
  assert(signal === "SIGKILL" || code === 0, `resume exited with ${code}`);
  if (mayKill && !signal) killsLeft++;
  return signal === "SIGKILL";
}

async function soakOneRun(file) {
  const { run_id } = await createJobRun(app, { file });
  let seen = [];
  for (let wasKilled = true; wasKilled; ) {
    wasKilled = await resumeAndKill(run_id);
    const { run, events } = await runs.getChecked(run_id);
    assert.deepEqual(events.slice(0, seen.length), seen, "an event was lost");
    seen = events;
    if (!wasKilled) continue;
    report.kills++;
    console.error(`Kill ${report.kills}, in ${run.state}`);
    report.kills_by_state[run.state] = (report.kills_by_state[run.state] ?? 0) + 1;
  }
  assert.deepEqual(
    seen.map(({ data }) => data.to),
    STATES,
  );
  const recorded = await calls.list(run_id);
  assert.equal(recorded.filter(({ reply_sha256 }) => reply_sha256).length, CALLS, "an answered call was repeated");
  assert(requests.get(run_id) <= recorded.length, "a call was made without a record");
  report.calls_cut_off += recorded.length - CALLS;
  report.runs++;
}

try {
  const job = {
    name: "soak",
    objective: "Round the total to the nearest cent",
    repository: await createDemoRepository(app, "node"),
    allowed_paths: [{ kind: "file", path: "cart.js" }],
    agents: { implementer: "model", auditor: "model", reviewer: "model" },
    gates: { allow_network: true },
  };
  const lane = async () => {
    while (killsLeft > 0) await soakOneRun({ name: "job", bytes: Buffer.from(JSON.stringify(job)) });
  };
  await together(Array.from({ length: Number(values.lanes) }, lane));
  console.log(JSON.stringify(report, null, 2));
} finally {
  model.close().closeAllConnections();
  await app[Symbol.asyncDispose]();
  await removeFolder(home);
}
