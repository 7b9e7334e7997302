import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { driveRun } from "../../src/app/runs/drive.js";
import { createTask } from "../../src/app/tasks/task.js";
import { pathMatcher } from "../../src/core/paths.js";
import { NO_GRANTS } from "../../src/core/run.js";
import { missingFlags } from "../../src/core/server-grants.js";
import { ANALYSIS, FIX, scriptedModel } from "../support/model.js";
import { CART, CART_BUG, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";

test("a write grant that a server lets through never reaches a file that the server's does not", () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((all) => all.join("/"));
  const pattern = joined("a", "b", "*", "**", "..", ".", "{a,b}", "*|b");
  const holds = fc.property(pattern, pattern, joined("a", "b"), (bound, asked, file) => {
    const isLetThrough = missingFlags({ ...NO_GRANTS, write: [bound] }, { write: [asked] }).length === 0;
    if (isLetThrough && pathMatcher([asked])(file)) expect(pathMatcher([bound])(file)).toBe(true);
  });
  fc.assert(holds, { seed: 1, numRuns: 10_000 });
  expect(missingFlags({ ...NO_GRANTS, write: ["src/**"] }, { write: ["src/a/*.js", "lib"] })).toEqual([
    "--allow-write lib",
  ]);
});

test("a request cannot ask for more than the server was started with, and by default gets a plan", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { write: ["src"], max_cost_usd: 1, max_seconds: 600 });
  const at = await server.add(repo);
  for (const [asked, flag] of [
    [{ agent: "model" }, "--allow-live-provider"],
    [{ reviewer: "model" }, "--allow-live-provider"],
    [{ run: true }, "--run"],
    [{ apply: true }, "--apply"],
    [{ allow_write: ["test"] }, "--allow-write test"],
    [{ allow_new_dependencies: true }, "--allow-new-dependencies"],
    [{ max_cost_usd: 2 }, "--max-cost-usd 2"],
    [{ max_seconds: 601 }, "--max-seconds 601"],
  ]) {
    const { status, body } = await server.post(`${at}/runs`, { task: "Round the total", ...asked });
    expect([status, body.detail]).toEqual([403, `The server was not started with ${flag}.`]);
  }
  expect((await server.post(`${at}/analyze`, { task: "Round the total" })).status).toBe(403);
  expect((await server.get("/runs")).body.runs).toEqual([]);
  expect((await server.post(`${at}/runs?wait=120`, { task: "Round the total" })).body.status).toBe("planned");
});

test("without --run a posted patch waits for approval, and applying it needs --apply and --allow-path", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const patch = repo.patch({ "src/cart.js": CART_FIX }).toString();
  const waiting = (await server.post(`${await server.add(repo)}/verify?wait=120`, { patch })).body;
  const run = `/runs/${waiting.run_id}`;
  expect(waiting).toMatchObject({ status: "awaiting_approval", attempts: [{ verdict: null }] });
  expect((await server.post(`${run}/approve?wait=120`)).body.attempts[0].verdict).toBe("PASS");
  expect((await server.post(`${run}/approve`, { state: "AWAITING_APPROVAL" })).body.code).toBe("run-changed");

  await using elsewhere = await serveHere(repo, { apply: true, paths: [] });
  for (const each of [server, elsewhere]) expect((await each.post(`${run}/apply`)).status).toBe(403);
  expect((await server.get(`${run}/actions`)).body.actions).toContainEqual({
    action: "apply",
    refusal: expect.objectContaining({ message: "The server was not started with --apply." }),
  });
  expect(repo.read("src/cart.js")).toBe(CART_BUG);

  await using allowed = await serveHere(repo, { apply: true });
  expect((await allowed.post(`${run}/apply`, { patch_sha256: "0".repeat(64) })).body.code).toBe("stale-patch");
  expect((await allowed.post(`${run}/apply`)).body.status).toBe("applied");
  expect((await server.post(`${run}/undo`)).status).toBe(403);
  expect(repo.read("src/cart.js")).toBe(CART_FIX);
});

test("a run of the command line can be read and rejected, but goes on only within the server's grants", async () => {
  await using model = await scriptedModel([ANALYSIS, FIX]);
  await using repo = tempRepo(CART);
  Object.assign(repo.env, model.env);
  await using server = await serveHere(repo);
  const { run_id } = await createTask(server.app, { task: "Round", agent: "model", grants: { live_provider: true } });
  await driveRun(server.app, run_id);

  expect((await server.get("/runs?status=awaiting_approval")).body.runs).toMatchObject([{ run_id }]);
  expect((await server.post(`/runs/${run_id}/approve`)).status).toBe(403);
  expect((await server.post(`/runs/${run_id}/request-changes`, { note: "Again" })).status).toBe(403);
  expect((await server.post(`/runs/${run_id}/reject`, { note: "No" })).body).toMatchObject({
    status: "rejected",
    stop_reason: "No",
  });
  expect(model.requests).toHaveLength(2);
});

test("with --run a patch is proven unasked, and is applied only when the request says so", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { run: true, write: ["src"], apply: true });
  const at = await server.add(repo);
  const replay = JSON.parse(readFileSync(repo.replay({ "src/cart.js": CART_FIX }).at(-1), "utf8"));
  const start = async (more) => (await server.post(`${at}/runs?wait=120`, { task: "Round", replay, ...more })).body;
  expect((await start({ run: false })).status).toBe("awaiting_approval");
  expect(await start()).toMatchObject({ status: "passed", grants: { apply: false, write: ["src"] } });
  const { run_id } = await start({ apply: true });
  await expect.poll(async () => (await server.stopped(run_id)).status).toBe("applied");
});
