import { expect, test } from "vitest";
import { ANALYSIS, patchReply, ROUND, scriptedModel } from "../support/model.js";
import { CART, CART_BUG, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

test("a failed attempt is repaired, each patch waits for its own approval, and the second can be applied and undone", async () => {
  await using model = await scriptedModel([
    ANALYSIS,
    patchReply(ROUND, ["src/cart.js", "RangeError", "TypeError"]),
    patchReply(ROUND),
  ]);
  await using repo = tempRepo(CART);
  Object.assign(repo.env, model.env);

  const started = await repo.cli("do", "Round the total to the nearest cent", ...model.flags, "--json");
  expect(started.exitCode).toBe(5);
  expect(started.json()).toMatchObject({ status: "awaiting_approval", score: null, attempts: [{ verdict: null }] });
  expect(model.prompt(0)).toContain("Math.floor");

  const first = await repo.cli("approve", "last", "--json");
  expect(first.exitCode).toBe(5);
  expect(first.json().attempts).toMatchObject([
    { verdict: "FAIL", score: 25, tests: { broken: ["test/cart.test.js::too much off"] } },
    { verdict: null },
  ]);
  expect(model.prompt(-1)).toContain("test/cart.test.js::too much off");

  const second = await repo.cli("approve", "last", "--json");
  expect(second.exitCode).toBe(0);
  expect(second.json()).toMatchObject({ state: "READY_FOR_HUMAN_REVIEW", status: "passed", score: 95 });
  expect(repo.git("status", "--porcelain")).toBe("");

  expect((await repo.cli("apply", "last", "--json")).json().status).toBe("applied");
  expect(repo.read("src/cart.js")).toBe(CART_FIX);
  expect((await repo.cli("undo", "last", "--json")).json().status).toBe("undone");
  expect(repo.read("src/cart.js")).toBe(CART_BUG);
});
