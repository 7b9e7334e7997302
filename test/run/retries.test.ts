import fc from "fast-check";
import { expect, test } from "vitest";
import { createJobRun } from "../../src/app/jobs/start.js";
import { dueRuns, watchAll } from "../../src/app/jobs/watch.js";
import { pauseRun, resumeRun } from "../../src/app/runs/decisions.js";
import { driveRun } from "../../src/app/runs/drive.js";
import { getRun } from "../../src/app/runs/runs.js";
import { traceRun } from "../../src/app/runs/trace.js";
import { DEFAULT_RETRY_POLICY, StepFailure } from "../../src/core/run.js";
import { afterFailure, retryDelaySeconds } from "../../src/run/retries.js";
import { FIX, never } from "../support/model.js";
import { APPROVES, cartWithModel, jobFile, PRICED } from "./support.js";

const LIMITED = { status: 429 };
const AT = new Date("2030-01-01T00:00:00Z");
const runIn = (state, retries) => ({ id: "abc", state, retries, spec: {} });
const quota = (retryAt) => new StepFailure("RETRYABLE_QUOTA", "Out of quota.", "", retryAt);

test("a delay is the policy's within its jitter, and the same every time", () => {
  const delayIsFair = (id, failures) => {
    const delay = retryDelaySeconds(DEFAULT_RETRY_POLICY, id, "auditor", failures);
    const stated = [60, 300, 900, 1800][failures - 1] ?? 3600;
    expect(Math.abs(delay - stated)).toBeLessThanOrEqual(stated / 10);
    expect(retryDelaySeconds(DEFAULT_RETRY_POLICY, id, "auditor", failures)).toBe(delay);
  };
  fc.assert(fc.property(fc.string(), fc.integer({ min: 1, max: 20 }), delayIsFair), { seed: 5 });
  expect(new Set(["a", "b", "c"].map((id) => retryDelaySeconds(DEFAULT_RETRY_POLICY, id, "auditor", 1))).size).toBe(3);
});

test("a pause lasts until the provider's reset only when that is later than the delay", () => {
  const wakeAt = (reset) => afterFailure(runIn("REVIEW"), quota(reset && new Date(reset)), AT).changes.wake_at;
  expect(wakeAt("2030-01-01T05:00:00Z")).toBe("2030-01-01T05:00:00.000Z");
  expect(wakeAt("2030-01-01T00:00:01Z")).toBe(wakeAt(undefined));
});

test("each role has its own tries, and the last one ends the run with its class", () => {
  const retries = { implementer: 7 };
  expect(afterFailure(runIn("AUDIT", retries), quota(), AT)).toMatchObject({
    to: "PAUSED_QUOTA",
    changes: { resume_state: "AUDIT", retries: { implementer: 7, auditor: 1 } },
  });
  expect(afterFailure(runIn("CORRECTION", retries), quota(), AT)).toMatchObject({
    to: "FAILED",
    changes: { failure_class: "RETRYABLE_QUOTA", stop_reason: expect.stringContaining("8 of 8") },
  });
});

test("a 401 fails at once, and a 429 pauses until its reset, costs nothing and repeats no answered call", async () => {
  await using cart = await cartWithModel({
    patch: [{ status: 401 }, { status: 429, headers: { "retry-after": "7200" } }, FIX],
  });
  Object.assign(cart.repo.env, PRICED);
  const grants = { max_cost_usd: 1 };
  expect(await cart.start({ grants })).toMatchObject({ state: "FAILED", failure_class: "JOB_CONFIGURATION_ERROR" });

  const paused = await cart.start({ grants });
  expect(paused).toMatchObject({ state: "PAUSED_QUOTA", resume_state: "IMPLEMENTATION", spent: { cost_usd: 0.0011 } });
  expect(Date.parse(paused.wake_at) - Date.parse(paused.created_at)).toBeGreaterThanOrEqual(7_200_000);
  expect(await dueRuns(cart.app)).toEqual([]);
  expect(await cart.decide(resumeRun, paused)).toEqual(paused);

  const resumed = await cart.decide(resumeRun, paused, { now: true });
  expect(resumed).toMatchObject({ state: "AWAITING_APPROVAL", retries: { implementer: 0 } });
  expect(cart.asked.analysis).toHaveLength(2);
  const { steps, total } = await traceRun(cart.app, paused.run_id);
  expect(steps.filter(({ cost_usd }) => cost_usd > 0).map(({ state }) => state)).toEqual([
    "IMPLEMENTATION",
    "IMPLEMENTATION",
  ]);
  expect(total).toMatchObject({ cost_usd: 0.0022, input_tokens: 2000, output_tokens: 200 });
});

test("watch goes on with a quota pause after a restart, at the stored time", async () => {
  let askedAgainAt = 0;
  const relents = () => {
    askedAgainAt = Date.now();
    return APPROVES;
  };
  await using cart = await cartWithModel({ review: [LIMITED, relents] });
  const { repo } = cart;
  const job = jobFile(repo, {
    agents: { implementer: "model", reviewer: "model" },
    retry_policy: { delays_seconds: [6], jitter_fraction: 0 },
  });
  const started = await repo.cli("start", job.name, "--json");
  expect(started.exitCode).toBe(0);
  const { run_id, wake_at } = started.json();
  expect(started.json()).toMatchObject({ state: "PAUSED_QUOTA", resume_state: "REVIEW", retries: { reviewer: 1 } });

  const first = repo.start(["watch", run_id, job.name]);
  first.child.stderr.once("data", () => first.child.kill("SIGKILL"));
  await first.done;

  const second = await repo.cli("watch", run_id, "--json");
  expect([second.exitCode, second.json().state]).toEqual([0, "READY_FOR_HUMAN_REVIEW"]);
  expect(askedAgainAt).toBeGreaterThanOrEqual(Date.parse(wake_at));
  expect(cart.asked.patch).toHaveLength(1);
});

test("cancel stops a watch that is waiting, and the agent is not asked again", async () => {
  await using cart = await cartWithModel({ patch: [LIMITED] });
  const { run_id } = await cart.start();
  const watch = cart.repo.start(["watch", run_id, "--json"]);
  await new Promise((resolve) => watch.child.stderr.once("data", resolve));

  expect((await cart.repo.cli("cancel", run_id)).exitCode).toBe(0);
  expect((await watch.done).json()).toMatchObject({ state: "CANCELLED", cancel_requested: true, wake_at: null });
  expect(cart.asked.patch).toHaveLength(1);
});

test("watching every run uses up a job's tries and leaves none due", async () => {
  await using cart = await cartWithModel({ patch: [{ status: 500 }] });
  const file = jobFile(cart.repo, { retry_policy: { delays_seconds: [0], max_attempts: 3 } });
  const { run_id } = await createJobRun(cart.app, { file });
  expect(await dueRuns(cart.app)).toEqual([run_id]);

  expect(await watchAll(cart.app)).toMatchObject([
    { state: "FAILED", failure_class: "RETRYABLE_AGENT_ERROR", exit_code: 1 },
  ]);
  expect(cart.asked.patch).toHaveLength(3);
  expect(await dueRuns(cart.app)).toEqual([]);
});

test("a call that is cut off is charged its reserve, so the ceiling holds across a resume", async () => {
  await using cart = await cartWithModel({ patch: [never] });
  Object.assign(cart.repo.env, PRICED);
  const driving = cart.start({ grants: { max_cost_usd: 0.03 } });
  await expect.poll(() => cart.asked.patch.length).toBe(1);
  await pauseRun(cart.app, "last");
  const paused = await driving;
  expect(paused.state).toBe("PAUSED_HUMAN_DECISION");
  expect(paused.spent.cost_usd).toBeGreaterThan(0.016);

  const resumed = await cart.decide(resumeRun, paused);
  expect(resumed).toMatchObject({ state: "FAILED", stop_hint: "Raise --max-cost-usd." });
  expect(cart.asked.patch).toHaveLength(1);
});

test("--max-seconds cuts a step off, and counts the time before a kill -9", async () => {
  await using cart = await cartWithModel({ patch: [never] });
  const { app, repo } = cart;
  const doing = repo.start(["do", "Round", ...cart.flags, "--max-seconds", "8"]);
  const secondsOf = () =>
    traceRun(app, "last").then(
      ({ total }) => total.seconds,
      () => 0,
    );
  await expect.poll(secondsOf).toBeGreaterThan(3);
  doing.child.kill("SIGKILL");
  await doing.done;

  const before = await secondsOf();
  const started = performance.now();
  const run = await driveRun(app, (await getRun(app, "last")).run_id);
  expect(run).toMatchObject({ state: "FAILED", failure_class: "RETRYABLE_TIMEOUT" });
  expect(run.spent.seconds).toBeGreaterThanOrEqual(8);
  expect(run.spent.seconds).toBeLessThanOrEqual(before + (performance.now() - started) / 1000 + 0.01);
  expect(before).toBeGreaterThan(3);
});
