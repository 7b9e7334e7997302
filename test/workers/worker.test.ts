import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "../../src/app/app.js";
import { approveRun, cancelRun, resumeRun } from "../../src/app/runs/decisions.js";
import { applyRun, driveRun } from "../../src/app/runs/drive.js";
import { createTask } from "../../src/app/tasks/task.js";
import { handOver } from "../../src/app/workers/hand-over.js";
import { move } from "../../src/run/transitions.js";
import { freshDatabase } from "../support/databases.js";
import { ANALYSIS, FIX, scriptedModel } from "../support/model.js";
import { freePort } from "../support/postgres-server.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { startServe } from "../support/server.js";
import { startWorker, until } from "./worker-process.js";

const ASK = { task: "Round totals", agent: "model", grants: { live_provider: true } };
const LIVE = ["--allow-live-provider"];

/** A submitter who has no key, and a way to start workers that share only the database with them. */
async function team(context, replies = [ANALYSIS, FIX]) {
  const url = await freshDatabase(context, "postgres");
  const [repo, model, told, workers] = [tempRepo(CART), await scriptedModel(replies), [], []];
  repo.env.REPOPILOT_DATABASE_URL = url;
  const app = await openApp({ folder: repo.root, env: repo.env, queue: true, progress: (line) => told.push(line) });
  context.onTestFinished(async () => {
    await Promise.all(workers.map((worker) => worker.kill()));
    for (const resource of [app, model, repo]) await resource[Symbol.asyncDispose]();
  });
  const addWorker = async (flags, env = model.env) => {
    const own = { REPOPILOT_HOME: join(repo.scratch, `worker-${workers.length}`), REPOPILOT_DATABASE_URL: url };
    workers.push(await startWorker(["--lease-seconds", "12", ...flags], { ...env, ...own }));
    return workers.at(-1);
  };
  const submit = async (request = ASK) => {
    const { run_id } = await createTask(app, request);
    await handOver(app, run_id);
    return run_id;
  };
  const reaches = (id, state) => until(state, async () => (await app.store.runs.get(id)).run.state === state);
  return { url, repo, model, app, told, addWorker, submit, reaches };
}

function gate(reply) {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { reply: () => opened.then(() => reply), open: () => open() };
}

test("a worker proves a queued run, the submitter applies it, and the worker's log and metrics tell of it", async (context) => {
  const { url, repo, addWorker } = await team(context);
  const port = await freePort();
  const worker = await addWorker(["--run", ...LIVE, "--metrics-port", String(port)]);

  const flags = ["--agent", "model", ...LIVE, "--run", "--allow-write", "src", "--apply", "--queue", "--json"];
  const result = await repo.cli("do", "Round totals", ...flags);

  expect(result.json()).toMatchObject({ state: "APPLIED", attempts: [{ verdict: "PASS" }] });
  expect(repo.read("src/cart.js")).toBe(CART_FIX);
  const moves = worker.logged("transition");
  expect(moves.at(-1)).toMatchObject({
    run_id: result.json().run_id,
    to: "READY_FOR_HUMAN_REVIEW",
    seconds: expect.any(Number),
  });
  expect(worker.logged("applying")).toEqual([]);
  expect(JSON.stringify(worker.log) + result.stderr).not.toContain(new URL(url).password);
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  expect(metrics.split("\n")).toEqual(
    expect.arrayContaining([
      "repopilot_workers 1",
      "repopilot_queue_depth 0",
      'repopilot_runs{state="APPLIED"} 1',
      'repopilot_step_seconds_count{state="FAST_TESTS"} 1',
      'repopilot_verdicts_total{verdict="PASS"} 1',
      'repopilot_tokens_total{direction="input"} 2000',
    ]),
  );
});

test("a server with no key hands its runs to a worker, and applies them itself", async (context) => {
  const { repo, addWorker } = await team(context);
  const worker = await addWorker(LIVE);
  await using server = await startServe(repo, "--queue", ...LIVE, "--apply", "--allow-path", repo.root);

  const started = await server.post(`${await server.add(repo)}/runs`, { task: "Round totals", agent: "model" });
  const run = started.headers.get("location");
  expect(await server.stopped(started.body.run_id)).toMatchObject({ status: "awaiting_approval" });
  expect((await server.post(`${run}/approve?wait=120`)).body).toMatchObject({ status: "passed" });
  expect(worker.logged("transition").map(({ verdict }) => verdict)).toContain("PASS");

  expect((await server.post(`${run}/apply`)).body).toMatchObject({ state: "APPLIED" });
  expect(repo.read("src/cart.js")).toBe(CART_FIX);
});

test("a run stays with the workers through its approval, and needs its checkout only to be applied", async (context) => {
  const { repo, app, addWorker, submit, reaches } = await team(context);
  repo.write({ "NOTES.md": "Not committed.\n" });
  const id = await submit({ ...ASK, includeUncommitted: true });
  renameSync(repo.root, `${repo.root}-away`);
  await addWorker(LIVE);
  await reaches(id, "AWAITING_APPROVAL");

  const elsewhere = { ...app, folder: repo.scratch, queue: undefined };
  await approveRun(elsewhere, id, {});
  expect(await driveRun(elsewhere, id)).toMatchObject({ status: "passed", attempts: [{ verdict: "PASS" }] });

  await expect(applyRun(elsewhere, id)).rejects.toMatchObject({ code: "not-a-repository" });
  expect(existsSync(repo.root)).toBe(false);
});

test("a run waits for a worker whose grants cover its own, and its submitter is told which", async (context) => {
  const { app, model, told, addWorker } = await team(context);
  const weak = await addWorker([...LIVE, "--max-cost-usd", "1"]);
  const { run_id } = await createTask(app, { ...ASK, grants: { ...ASK.grants, max_cost_usd: 2 } });

  const followed = driveRun(app, run_id);
  await until("it declines", () => weak.logged("run-declined").length > 0);
  expect(told).toContain(`Run ${run_id}: waiting for a worker started with --max-cost-usd 2`);
  expect(model.requests).toEqual([]);

  await addWorker([...LIVE, "--max-cost-usd", "2"]);
  expect((await followed).state).toBe("AWAITING_APPROVAL");
  expect(weak.logged("transition")).toEqual([]);
});

test("a quota pause ends by itself, and no sooner than the provider said", async (context) => {
  const { app, addWorker, submit, reaches } = await team(context);
  const id = await submit();
  const stored = await app.store.runs.get(id);
  const wake_at = new Date(Date.now() + 4000).toISOString();
  await move(app.store, stored, { to: "PAUSED_QUOTA", changes: { resume_state: "CREATED", wake_at } });

  await addWorker(LIVE);
  await reaches(id, "AWAITING_APPROVAL");

  const woke = (await app.store.runs.events(id)).filter(({ type }) => type === "woke");
  expect(woke.map(({ at }) => at >= wake_at)).toEqual([true]);
});

test("SIGTERM lets the present step end and gives the run back, and a step that outlasts the drain is cut off", async (context) => {
  const [first, second] = [gate(ANALYSIS), gate(ANALYSIS)];
  const { app, model, addWorker, submit } = await team(context, [first.reply, second.reply, FIX]);
  const id = await submit();
  const terminate = async (flags, requests) => {
    const worker = await addWorker([...LIVE, ...flags]);
    await until("the model is asked", () => model.requests.length === requests);
    worker.child.kill("SIGTERM");
    await until("it drains", () => worker.logged("worker-draining").length > 0);
    return worker;
  };
  const whereItStands = async () => [(await app.store.runs.get(id)).run.state, await app.store.leases.heldNames("")];

  const hasty = await terminate(["--drain-seconds", "0"], 1);
  expect([await hasty.exitCode, ...(await whereItStands())]).toEqual([0, "IMPLEMENTATION", []]);

  const patient = await terminate(["--drain-seconds", "200"], 2);
  second.open();
  expect([await patient.exitCode, ...(await whereItStands())]).toEqual([0, "SCOPE_VALIDATION", []]);
});

test("what a worker lacks pauses the run with the reason, and --no-queue takes it back", async (context) => {
  const { app, model, addWorker, submit } = await team(context);
  await addWorker(LIVE, {});
  const id = await submit();

  expect(await driveRun(app, id)).toMatchObject({
    state: "PAUSED_HUMAN_DECISION",
    stop_reason: expect.stringMatching(/^On the worker .*OPENAI_API_KEY is not set/),
  });

  const here = { ...app, env: { ...app.env, ...model.env }, queue: false };
  await resumeRun(here, id);
  expect((await driveRun(here, id)).state).toBe("AWAITING_APPROVAL");
});

test("a worker steps around a cancelled run, a changed one, one that kills workers, and a remote that it cannot read", async (context) => {
  const { repo, app, addWorker, submit, reaches } = await team(context);
  const [cancelled, changed, deadly] = [await submit(), await submit(), await submit()];
  await cancelRun(app, cancelled);
  await app.store.db.updateTable("events").set({ type: "forged" }).where("run_id", "=", changed).execute();
  const { run } = await app.store.runs.get(deadly);
  for (let starts = 0; starts < 5; starts++) await app.store.handovers.countStart(run);
  repo.git("remote", "add", "origin", `git://127.0.0.1:${await freePort()}/cart`);
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  const unreadable = await submit();

  const worker = await addWorker(LIVE);

  expect((await driveRun(app, deadly)).stop_reason).toContain("5 workers in a row");
  await reaches(unreadable, "PAUSED_HUMAN_DECISION");
  expect((await app.store.runs.get(unreadable)).run.stop_reason).toContain("/cart could not be fetched");
  await resumeRun(app, unreadable);
  expect((await driveRun(app, unreadable)).state).toBe("AWAITING_APPROVAL");
  expect(worker.logged("record-changed")).toMatchObject([{ run_id: changed }]);
  expect([await app.store.runs.versionOf(cancelled), await app.store.runs.versionOf(changed)]).toEqual([2, 1]);
});

test("a worker and --queue refuse an embedded store", async () => {
  await using repo = tempRepo(CART);
  for (const args of [["worker"], ["verify", "--queue"]]) {
    const result = await repo.cli(...args, "--json");
    expect([result.exitCode, result.json().error.code]).toEqual([64, "needs-postgres"]);
  }
});
