import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { createTask } from "../../src/app/tasks/task.js";
import { ANALYSIS, FIX, never, scriptedModel } from "../support/model.js";
import { CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere, startServe } from "../support/server.js";

const TASK = { task: "Round the total" };
const LIVE = { live_provider: true };

function cartWith(model) {
  const repo = tempRepo(CART);
  Object.assign(repo.env, model.env);
  return repo;
}

test("a run goes on after the server is killed, but not under a server with fewer grants", async () => {
  await using model = await scriptedModel([ANALYSIS, never, FIX]);
  await using repo = cartWith(model);
  await using first = await startServe(repo, "--allow-live-provider", "--allow-path", repo.root);
  const { run_id } = (await first.post(`${await first.add(repo)}/runs`, TASK)).body;
  await expect.poll(() => model.requests.length).toBe(2);
  await first.stop("SIGKILL");

  await using weaker = await serveHere(repo);
  const plan = await weaker.post(`${await weaker.add(repo)}/runs?wait=120`, TASK);
  expect([plan.body.status, model.requests.length]).toEqual(["planned", 2]);

  await using second = await serveHere(repo, LIVE);
  expect((await second.stopped(run_id)).status).toBe("awaiting_approval");
  expect(model.requests).toHaveLength(3);
});

test("no more runs are worked on than --concurrency, and a pause or a cancel frees a place", async () => {
  await using model = await scriptedModel([never, never, ANALYSIS, FIX]);
  await using repo = cartWith(model);
  await using server = await serveHere(repo, LIVE, { concurrency: 1 });
  const at = await server.add(repo);
  const first = (await server.post(`${at}/runs`, TASK)).body.run_id;
  const second = (await server.post(`${at}/runs`, TASK)).body.run_id;
  await expect.poll(() => model.requests.length).toBe(1);
  expect((await server.get(`/runs/${second}?wait=2`)).body.state).toBe("CREATED");

  expect((await server.post(`/runs/${first}/pause`)).body.status).toBe("paused");
  await expect.poll(() => model.requests.length).toBe(2);
  expect((await server.post(`/runs/${second}/cancel`)).body.status).toBe("cancelled");
  expect((await server.post(`/runs/${first}/resume?wait=120`)).body.status).toBe("awaiting_approval");
  expect(server.errors).toEqual([]);
});

test("a run wakes from a quota pause by itself", async () => {
  await using model = await scriptedModel([ANALYSIS, FIX]);
  await using repo = cartWith(model);
  await using server = await serveHere(repo, LIVE);
  const { store } = server.app;
  const { run_id } = await createTask(server.app, { ...TASK, agent: "model", grants: LIVE });
  const wake_at = new Date(Date.now() + 1500).toISOString();
  const changes = { state: "PAUSED_QUOTA", resume_state: "IMPLEMENTATION", wake_at };
  await store.runs.update(await store.runs.get(run_id), { changes, event: { type: "transition", data: {} } });
  await store.notes.set("served", run_id, true);
  await expect.poll(async () => (await server.stopped(run_id)).status).toBe("awaiting_approval");
  const { events } = (await server.get(`/runs/${run_id}/events`, { accept: "application/json" })).body;
  expect(events.find(({ type }) => type === "resumed").at >= wake_at).toBe(true);
});

test("a run that the command line left is not taken up until a person resumes it", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const { run_id } = await createTask(server.app, TASK);
  expect((await server.get(`/runs/${run_id}?wait=2`)).body.state).toBe("CREATED");
  expect((await server.get(`/runs/${run_id}/actions`)).body.actions).toContainEqual({
    action: "resume",
    refusal: null,
  });
  expect((await server.post(`/runs/${run_id}/resume?wait=120`)).body.status).toBe("planned");
});

test("a run that cannot go on is paused with the cause, and is not tried again and again", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const { run_id } = await createTask(server.app, TASK);
  repo.write({ ".git": null });
  const run = (await server.post(`/runs/${run_id}/resume?wait=120`)).body;
  expect(run).toMatchObject({ status: "paused", stop_reason: expect.stringContaining("not in a git repository") });
  expect(server.errors).toHaveLength(1);
});

test("the server ends while a clone is stalled", async () => {
  await using repo = tempRepo(CART);
  const silent = createServer((socket) => socket.on("error", () => {}).resume());
  await once(silent.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${silent.address().port}`;
  repo.env.no_proxy = "127.0.0.1";
  await using server = await startServe(repo, "--allow-host", host);
  const reply = server.post("/repositories", { url: `https://${host}/acme/cart.git` }).catch(() => {});
  const [socket] = await once(silent, "connection");
  silent.close();
  const [{ exitCode }] = await Promise.all([server.stop(), once(socket, "close"), reply]);
  expect(exitCode).toBe(0);
});
