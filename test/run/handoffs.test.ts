import { expect, test } from "vitest";
import { rejectRun } from "../../src/app/runs/decisions.js";
import { driveRun } from "../../src/app/runs/drive.js";
import { getRun } from "../../src/app/runs/runs.js";
import { createFromHandoff, handOff, verifyHandoff } from "../../src/app/tasks/handoff.js";
import { FIX, patchReply, ROUND } from "../support/model.js";
import { CART, CART_TESTS } from "../support/projects.js";
import { BREAKS, cartWithModel, PRICED, RUN } from "./support.js";

const asFile = (handoff) => ({ name: "handoff.json", bytes: Buffer.from(JSON.stringify(handoff)) });

test("after a quota pause the next agent gets the partial patch, the facts, the scope and the money spent", async () => {
  const whole = patchReply(ROUND, ["src/cart.js", "> 100", "> 100 || percentOff < 0"]);
  const tests = `${CART_TESTS}test("refuses a surcharge", () => assert.throws(() => total(1, -1)));\n`;
  await using cart = await cartWithModel(
    { patch: [FIX, { status: 429 }, whole] },
    { ...CART, "test/cart.test.js": tests },
  );
  const { repo } = cart;
  Object.assign(repo.env, PRICED);
  const proof = { expect_fix: ["rounds", "refuses a surcharge"] };
  const paused = await cart.start({ grants: { ...RUN, max_cost_usd: 1 }, proof });
  expect(paused.state).toBe("PAUSED_QUOTA");

  const file = `${repo.scratch}/handoff.json`;
  const handoff = (await repo.cli("handoff", "--to", "model", "--output", file, "--json")).json();
  expect(handoff.patch).toEqual({ attempt: 1, sha256: paused.attempts[0].patch_sha256, carries_over: true });
  expect(JSON.stringify(handoff)).not.toContain("Math.round");
  expect((await repo.cli("handoff", "--verify", file)).exitCode).toBe(0);

  const grants = ["--run", "--allow-live-provider", "--max-cost-usd", "1"];
  const next = (await repo.cli("do", "--from-handoff", file, ...grants, "--json")).json();
  expect(next).toMatchObject({ status: "passed", handed_off_from: paused.run_id, grants: { write: ["src"] } });
  expect(next.spent.cost_usd).toBe(0.0044);
  expect(next.spent.seconds).toBeGreaterThan(paused.spent.seconds);
  expect(cart.asked.patch[2]).toContain("+  return Math.round");
  expect(cart.asked.patch[2]).toContain("Attempt 1 fixed test/cart.test.js::rounds.");
  expect((await getRun(cart.app, paused.run_id)).state).toBe("CANCELLED");
});

test("a patch that breaks a test does not carry over", async () => {
  await using cart = await cartWithModel({ patch: [BREAKS, FIX] });
  const { app } = cart;
  const handoff = await handOff(app, (await cart.start({ grants: RUN, maxAttempts: 1 })).run_id, "model");
  expect(handoff.patch.carries_over).toBe(false);

  await driveRun(app, (await createFromHandoff(app, asFile(handoff), { grants: { live_provider: true } })).run_id);
  expect(cart.asked.patch[1]).toContain("Attempt 1 broke test/cart.test.js::too much off.");
  expect(cart.asked.patch[1]).not.toContain("+  return Math.round");
});

test("a handoff grants nothing, and is refused when it is edited or its run has moved on", async () => {
  await using cart = await cartWithModel();
  const { app } = cart;
  const { run_id } = await cart.start({ grants: { write: ["src/cart.js"] } });
  const handoff = await handOff(app, run_id, "model");
  const goOn = (grants) => createFromHandoff(app, asFile(handoff), { grants });
  await expect(goOn({})).rejects.toMatchObject({ code: "not-granted" });
  await expect(goOn({ live_provider: true, write: ["src"] })).rejects.toThrow("outside the scope");

  for (const edit of [{ allowed_paths: ["."] }, { spent: { ...handoff.spent, seconds: 0 } }, { extra: 1 }])
    await expect(verifyHandoff(app, asFile({ ...handoff, ...edit }))).rejects.toThrow(`"${Object.keys(edit)}" is not`);
  await rejectRun(app, run_id);
  await expect(verifyHandoff(app, asFile(handoff))).rejects.toMatchObject({ code: "stale-handoff" });
});
