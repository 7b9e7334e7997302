// RepoPilot's own tools, in this process: what a caller gets, and what it cannot get.
import fc from "fast-check";
import { expect, test } from "vitest";
import { createTask } from "../../src/app/tasks/task.js";
import { jsonBytes } from "../../src/core/fit.js";
import { shortened } from "../../src/mcp/shorten.js";
import { mcpInProcess } from "../support/mcp.js";
import { CART, CART_FIX, CART_GREEN_TESTS, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

test("every tool has schemas and annotations, none approves or applies, and --read-only removes the writes", async () => {
  await using full = await mcpInProcess({});
  await using readOnly = await mcpInProcess({}, {}, { readOnly: true });
  const { tools } = await full.client.listTools();
  const kept = (await readOnly.client.listTools()).tools.map(({ name }) => name);
  const names = (keep) => tools.filter(keep).map(({ name }) => name);

  expect(names(({ outputSchema, annotations }) => outputSchema && annotations.destructiveHint === false)).toHaveLength(
    14,
  );
  expect(names(({ annotations }) => !annotations.readOnlyHint)).toEqual([
    "verify_patch",
    "start_run",
    "create_issue",
    "comment_on_issue",
  ]);
  expect(names(({ _meta }) => _meta?.["anthropic/maxResultSizeChars"]).sort()).toEqual(["get_file", "get_issue"]);
  expect(names(({ name }) => !kept.includes(name))).toEqual(["create_issue", "comment_on_issue"]);
  await expect(readOnly.call("create_issue", { owner: "o", repo: "r", title: "A" })).rejects.toThrow("not found");
});

test("a caller has only the server's grants, and cannot loosen a proof", async () => {
  await using repo = tempRepo(CART);
  await using other = tempRepo(CART);
  await using app = await repo.app();
  await using bare = await mcpInProcess(app);
  await using bounded = await mcpInProcess(app, { run: true, live_provider: true, write: ["src"] });
  const elsewhere = await createTask({ ...app, folder: other.root }, { task: "Private" });

  expect((await bare.fail("verify_patch", {})).hint).toContain("--run");
  expect((await bare.fail("start_run", { task: "Round" })).hint).toContain("--allow-live-provider");
  expect((await bounded.fail("start_run", { task: "Round", allow_write: ["test"] })).code).toBe("not-granted");
  expect((await bounded.fail("search_code", { query: "total", repository: other.root })).code).toBe("not-granted");
  expect((await bounded.fail("get_run", { run_id: elsewhere.run_id })).code).toBe("not-granted");
  for (const loosening of [{ accept: "0".repeat(64) }, { sandbox: "none" }, { test_command: "true" }]) {
    expect((await bounded.fail("verify_patch", loosening)).message).toContain("Unrecognized key");
  }
  const patch = String(repo.patch({ "test/cart.test.js": CART_GREEN_TESTS }));
  expect(await bounded.call("verify_patch", { patch })).toMatchObject({
    verdict: "REFUSED",
    reasons: [{ code: "out-of-scope" }],
  });
  expect((await bounded.call("verify_patch", { patch: "" })).verdict).toBe("REFUSED");
});

test("a wrong patch is a verdict that names the broken test, not a tool error", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  await using mcp = await mcpInProcess(app, { run: true });

  const judged = await mcp.call("verify_patch", { patch: String(repo.patch({ "src/cart.js": CART_WRONG })) });

  expect(judged).toMatchObject({ verdict: "FAIL", tests: { broken: ["test/cart.test.js::too much off"] } });
  expect(judged.reasons[0].message).toContain("too much off");
  expect((await mcp.call("get_run", { run_id: "last", include_diff: true })).diff).toContain("+  if (percentOff");
});

test("with deep, the verdict names the lines that no test proves or runs", async () => {
  const tax = (rate) => `export function tax(cents) {\n  return cents * ${rate};\n}\n`;
  await using repo = tempRepo({ ...CART, "src/tax.js": tax(0.2) });
  await using app = await repo.app();
  await using mcp = await mcpInProcess(app, { run: true });
  repo.commit({ "src/cart.js": CART_FIX, "src/tax.js": tax(0.3) });

  const judged = await mcp.call("verify_patch", { revision: "HEAD", deep: true });

  const lines = [{ path: "src/tax.js", start_line: 2, end_line: 2 }];
  expect(judged).toMatchObject({ verdict: "PASS", unproven: lines, unrun: lines });
});

test("a huge result is cut to fit, keeps its verdict, and counts what was cut", () => {
  const property = fc.property(fc.nat(20_000), fc.nat(200_000), (count, length) => {
    const broken = Array.from({ length: count }, (_, index) => `test/cart.test.js::case ${index}`);
    const result = shortened({ verdict: "FAIL", tests: { broken }, diff: "+".repeat(length) }, "See the rest.");
    const notes = result.notes.join();
    expect(jsonBytes(result)).toBeLessThan(50_000);
    expect(result.verdict).toBe("FAIL");
    expect(new RegExp(`tests.broken shows the first \\d+ of ${count}\\.`).test(notes)).toBe(
      result.tests.broken.length < count,
    );
    expect(notes.includes(`of ${length} characters`)).toBe(result.diff.length < length);
  });
  fc.assert(property, { seed: 7, numRuns: 25 });
});
