import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import which from "which";
import { gitHost } from "../support/git-host.js";
import { ANALYSIS, FIX, scriptedModel } from "../support/model.js";
import { needs } from "../support/needs.js";
import { CART, CART_BUG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { startServe } from "../support/server.js";

const gitIn = (cwd, ...args) => execFileSync("git", args, { cwd }).toString().trim();

test("a repository is cloned, indexed, searched, analysed and patched, and the clone never changes", async (context) => {
  needs(context, which.sync("openssl", { nothrow: true }), "openssl");
  await using origin = tempRepo(CART);
  await using host = await gitHost(origin);
  await using model = await scriptedModel([ANALYSIS, ANALYSIS, FIX]);
  Object.assign(origin.env, host.env, model.env, { REPOPILOT_EMBEDDINGS: "none" });
  const flags = ["--allow-host", host.host, "--allow-live-provider", "--apply", "--allow-path", origin.scratch];
  await using server = await startServe(origin, ...flags);

  const added = await server.post("/repositories", { url: host.url });
  expect(added).toMatchObject({ status: 201, body: { name: "cart", url: host.url } });
  const [at, clone] = [`/repositories/${added.body.id}`, added.body.path];
  expect(await server.post("/repositories", { url: host.url.replace(".git", "/") })).toMatchObject({
    status: 200,
    body: added.body,
  });

  expect((await server.post(`${at}/index`)).body.files).toBe(3);
  const found = await server.get(`${at}/search?q=total&file_path=src/cart.js&symbol_type=function`);
  expect(found.body.results).toMatchObject([{ path: "src/cart.js", symbol: "total", preview: CART_BUG.trim() }]);
  expect((await server.get(`${at}/search?q=total&symbol_type=class`)).body.results).toEqual([]);
  expect((await server.post(`${at}/analyze`, { task: "Round the total" })).body).toEqual(ANALYSIS);

  const started = await server.post(`${at}/runs`, { task: "Round the total", retrieval_limit: 8, max_attempts: 3 });
  const run = started.headers.get("location");
  expect(await server.stopped(started.body.run_id)).toMatchObject({ status: "awaiting_approval", agent: "model" });
  expect((await server.post(`${run}/approve?wait=120`)).body).toMatchObject({ status: "passed", score: 100 });
  const [attempt] = (await server.get(`${run}/attempts`)).body.attempts;
  expect(attempt).toMatchObject({ number: 1, status: "passed", score: 100, test_exit_code: 0 });
  expect(attempt.diff).toContain("+  return Math.round(");
  expect(attempt.suites.map(({ name, exit_code }) => [name, exit_code])).toEqual([
    ["baseline", 1],
    ["frozen", 0],
  ]);

  expect(await server.post(`${run}/apply`)).toMatchObject({ status: 403, body: { code: "read-only-clone" } });
  expect((await server.post(`${at}/runs`, { task: "Round", apply: true })).body.code).toBe("read-only-clone");
  expect(gitIn(clone, "status", "--porcelain", "--ignored")).toBe("");

  const newer = origin.commit({ "README.md": "Cart\n" });
  expect((await server.post(`${at}/update`)).status).toBe(200);
  expect(gitIn(clone, "rev-parse", "HEAD")).toBe(newer);

  host.requests.length = 0;
  const redirected = await server.post("/repositories", { url: host.url.replace("acme", "moved") });
  expect(redirected).toMatchObject({ status: 422, body: { code: "clone-failed" } });
  expect(host.requests.filter((url) => !url.startsWith("/moved/"))).toEqual([]);
  expect((await server.get("/repositories")).body.repositories).toEqual([added.body]);

  expect((await server.send("DELETE", at)).status).toBe(204);
  expect((await server.get(at)).status).toBe(404);
  expect(existsSync(clone)).toBe(true);
});
