import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { storeHiddenTests } from "../../src/app/proofs/hidden-tests.js";
import { approveRun, resumeRun } from "../../src/app/runs/decisions.js";
import { applyRun } from "../../src/app/runs/drive.js";
import { handOff } from "../../src/app/tasks/handoff.js";
import { FIX, patchReply, ROUND } from "../support/model.js";
import { CART_GREEN_TESTS } from "../support/projects.js";
import { APPROVES, ASKS, BREAKS, cartWithModel, DECLINES, objects, RUN, statesOf, TIDIER_FIX } from "./support.js";

const BOTH = { grants: RUN, auditor: "model", reviewer: "model" };

test("findings reach the correction, a diff is audited once, and no critic sees a patch that failed", async () => {
  await using cart = await cartWithModel({
    patch: [BREAKS, FIX, FIX, TIDIER_FIX],
    audit: [objects("The message is unclear."), APPROVES],
  });
  const run = await cart.start({ ...BOTH, maxAttempts: 4 });

  expect(run).toMatchObject({ state: "READY_FOR_HUMAN_REVIEW", score: 85, correction_rounds: 3 });
  expect(
    run.attempts.map(({ verdict, audit, review }) => [verdict, audit?.decision, audit?.cached, review?.decision]),
  ).toEqual([
    ["FAIL", undefined, undefined, undefined],
    ["PASS", "REQUEST_CHANGES", undefined, undefined],
    ["PASS", "REQUEST_CHANGES", true, undefined],
    ["PASS", "APPROVE", undefined, "APPROVE"],
  ]);
  expect([cart.asked.audit.length, cart.asked.review.length]).toEqual([2, 1]);
  expect(cart.asked.patch[2]).toContain("The message is unclear.");
  expect(cart.asked.review[0]).toContain('+  if (percentOff > 100) throw new RangeError("more than all off");');
});

test.for([
  ["audit", "auditor"],
  ["review", "reviewer"],
])("with its %s never content, a run ends at its last attempt, with nothing to apply", async ([stage, role]) => {
  await using cart = await cartWithModel({ patch: [FIX, TIDIER_FIX], [stage]: [objects("Still wrong.")] });
  const run = await cart.start({ grants: RUN, [role]: "model", maxAttempts: 2 });

  expect(run).toMatchObject({
    state: "FAILED",
    failure_class: "SCIENTIFIC_DECISION_REQUIRED",
    exit_code: 1,
    score: 25,
  });
  expect(run.stop_reason).toContain("Still wrong.");
  expect(cart.asked.patch).toHaveLength(2);
  await expect(applyRun(cart.app, run.run_id)).rejects.toMatchObject({ code: "wrong-state" });
});

test("a critic's question waits for a person: resume asks again with the note, and approve passes that gate alone", async () => {
  await using cart = await cartWithModel({ audit: [ASKS], review: [ASKS] });
  const paused = await cart.start(BOTH);
  expect(paused).toMatchObject({ state: "PAUSED_HUMAN_DECISION", resume_state: "AUDIT", exit_code: 5, score: null });
  expect(paused.stop_reason).toContain(ASKS.summary);

  const again = await cart.decide(resumeRun, paused, { note: "Half a cent goes up." });
  expect(again.resume_state).toBe("AUDIT");
  expect(cart.asked.audit[1]).toContain("Half a cent goes up.");

  expect((await cart.decide(approveRun, paused)).resume_state).toBe("REVIEW");
  expect(cart.asked.audit).toHaveLength(2);

  const ready = await cart.decide(approveRun, paused, { note: "The auditors agree." });
  expect(cart.asked.review[1]).toContain("The auditors agree.");
  expect(ready).toMatchObject({ state: "READY_FOR_HUMAN_REVIEW", approved_at: null });
});

test("a review that stays malformed fails the run after one repair", async () => {
  await using cart = await cartWithModel({ review: ["Looks good to me!"] });
  const run = await cart.start({ grants: RUN, reviewer: "model" });
  expect(run).toMatchObject({ state: "FAILED", failure_class: "REVIEW_FORMAT_ERROR" });
  expect(cart.asked.review).toHaveLength(2);
});

test("NEEDS_REVIEW goes to a person, whom no resume or critic stands in for, and the review still follows", async () => {
  const dropsTest = patchReply(ROUND, ["test/cart.test.js", 'test("full price"', 'test.skip("full price"']);
  await using cart = await cartWithModel({ patch: [dropsTest] });
  const paused = await cart.start({ grants: { run: true, write: ["."] }, reviewer: "model" });
  expect(paused).toMatchObject({ state: "PAUSED_HUMAN_DECISION", exit_code: 3 });
  expect((await cart.decide(resumeRun, paused, { now: true })).state).toBe("PAUSED_HUMAN_DECISION");
  expect([cart.asked.patch.length, cart.asked.review.length]).toEqual([1, 0]);

  expect((await cart.decide(approveRun, paused)).state).toBe("READY_FOR_HUMAN_REVIEW");
  expect(cart.asked.review).toHaveLength(1);
});

test("a patch that fails the hidden tests gets no second try, by correction or by hand-off", async () => {
  await using cart = await cartWithModel();
  mkdirSync(`${cart.repo.scratch}/hidden/test`, { recursive: true });
  cart.repo.save("hidden/test/secret.test.js", `${CART_GREEN_TESTS}test("odd", () => assert.equal(total(1, 0), 7));\n`);
  const hidden_tests_sha256 = await storeHiddenTests(cart.app, `${cart.repo.scratch}/hidden`);
  const run = await cart.start({ grants: RUN, proof: { hidden_tests_sha256 } });

  expect(run).toMatchObject({ state: "FAILED", attempts: [{ reasons: [{ code: "hidden-tests" }] }] });
  expect(cart.asked.patch).toHaveLength(1);
  await expect(handOff(cart.app, run.run_id, "model")).rejects.toThrow("hidden tests");
});

test("an agent that declines is asked again with the note, and a patch that is sent back waits for a new approval", async () => {
  await using cart = await cartWithModel({ patch: [DECLINES, FIX, TIDIER_FIX] });
  const declined = await cart.start();
  expect(declined).toMatchObject({ state: "PAUSED_HUMAN_DECISION", failure_class: "SCIENTIFIC_DECISION_REQUIRED" });

  await cart.decide(resumeRun, declined, { note: "It goes up." });
  expect(cart.asked.patch[1]).toContain("It goes up.");

  const revised = await cart.repo.cli("revise", "--note", "Reword the error too.", "--json");
  expect(revised.exitCode).toBe(5);
  expect(cart.asked.patch[2]).toContain("Reword the error too.");
  expect(revised.json().attempts).toHaveLength(2);
  expect(await statesOf(cart.app, declined.run_id)).not.toContain("FAST_TESTS");
});
