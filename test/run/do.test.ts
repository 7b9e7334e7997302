import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  approveRun,
  cancelRun,
  pauseRun,
  rejectRun,
  requestRunChanges,
  resumeRun,
} from "../../src/app/runs/decisions.js";
import { applyRun, driveRun } from "../../src/app/runs/drive.js";
import { getRun } from "../../src/app/runs/runs.js";
import { openWorkspace } from "../../src/app/runs/workspace.js";
import { createTask } from "../../src/app/tasks/task.js";
import { UserError } from "../../src/core/errors.js";
import { runScore } from "../../src/core/status.js";
import { drive } from "../../src/run/drive.js";
import { FIX } from "../support/model.js";
import { CART, CART_BUG, CART_FIX, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { BREAKS, cartWithModel, DECLINES, PRICED, RUN, statesOf, TASK } from "./support.js";

function replayOf(repo, changes) {
  const name = repo.replay(changes).at(-1);
  return { agent: "replay", replay: { name, bytes: readFileSync(name) } };
}

describe("grants", () => {
  test("with none, and with all of them under --dry-run, there is only an offline plan", async () => {
    await using cart = await cartWithModel();
    const all = [...cart.flags, "--run", "--apply", "--allow-write", "src", "--dry-run"];
    for (const flags of [[], all]) {
      const planned = await cart.repo.cli("do", TASK, ...flags, "--json");
      expect(planned.exitCode).toBe(0);
      expect(planned.json()).toMatchObject({ status: "planned", attempts: [], grants: { run: false, apply: false } });
      expect(planned.json().plan.files.map(({ path }) => path)).toContain("src/cart.js");
    }
    expect(cart.asked.analysis).toEqual([]);
    expect(cart.repo.git("status", "--porcelain", "--ignored")).toBe("");
  });

  test("a request that lacks a grant or contradicts itself stores no run and calls nothing", async () => {
    await using cart = await cartWithModel();
    const replay = replayOf(cart.repo, { "src/cart.js": CART_FIX });
    const refusals = [
      [{ grants: { live_provider: false } }, "--allow-live-provider"],
      [{ ...replay, reviewer: "model", grants: { live_provider: false } }, "--allow-live-provider"],
      [{ grants: { run: true } }, "--allow-write"],
      [{ grants: { run: true, write: ["../elsewhere"] } }, "from its root"],
      [{ agent: "codex", grants: { unmetered: true } }, "--run"],
      [{ agent: "none", grants: RUN }, "--agent"],
      [{ agent: "none", reviewer: "model" }, "--agent"],
      [{ agent: "replay" }, "both"],
      [{ task: " " }, "what should change"],
      [{ agent: undefined, tournament: ["model", "codex"] }, "--run"],
      [{ agent: undefined, tournament: ["model"], grants: RUN }, "--tournament a,b"],
      [{ agent: undefined, tournament: ["model", "MODEL"], grants: RUN }, "agents list"],
      [{ tournament: ["model", "codex"], grants: RUN }, "one of them"],
    ];
    for (const [request, hint] of refusals)
      await expect(cart.start(request)).rejects.toMatchObject({ hint: expect.stringContaining(hint) });
    expect(await cart.app.store.runs.list({ limit: 1 })).toEqual([]);
    expect(cart.asked.analysis).toEqual([]);
  });

  test("a model with a price is not called until spending is granted", async () => {
    await using cart = await cartWithModel();
    Object.assign(cart.repo.env, PRICED);
    const refused = await cart.start().catch((error) => ({ stop_hint: error.hint }));
    expect(refused.stop_hint).toContain("--max-cost-usd");
    expect(cart.asked.analysis).toEqual([]);
    expect((await cart.start({ grants: { unmetered: true } })).state).toBe("AWAITING_APPROVAL");
  });

  test("a patch outside --allow-write is refused without being run", async () => {
    await using cart = await cartWithModel();
    const run = await cart.start({ ...replayOf(cart.repo, { "README.md": "Hello\n" }), grants: RUN });
    expect(run).toMatchObject({ state: "FAILED", failure_class: "SCOPE_VIOLATION", score: 0, exit_code: 4 });
    expect(await statesOf(cart.app, run.run_id)).not.toContain("FAST_TESTS");
  });

  test("--apply writes a fresh PASS, and neither a FAIL nor a patch that fixes nothing", async () => {
    await using cart = await cartWithModel();
    const { repo } = cart;
    const grants = { ...RUN, apply: true };
    const failed = await cart.start({ ...replayOf(repo, { "src/cart.js": CART_WRONG }), grants });
    expect(failed).toMatchObject({ state: "FAILED", failure_class: "TEST_FAILURE", score: 25, exit_code: 1 });
    const comment = replayOf(repo, { "src/cart.js": `// Prices.\n${CART_BUG}` });
    const idle = await cart.start({ ...comment, grants, proof: { require_fix: false } });
    expect(idle).toMatchObject({ state: "READY_FOR_HUMAN_REVIEW", attempts: [{ verdict: "NO_REGRESSION" }] });
    expect(repo.read("src/cart.js")).toBe(CART_BUG);

    const flags = [...repo.replay({ "src/cart.js": CART_FIX }), "--run", "--allow-write", "src", "--apply", "--json"];
    expect((await repo.cli("do", TASK, ...flags)).json()).toMatchObject({ status: "applied", score: 100 });
    expect(repo.read("src/cart.js")).toBe(CART_FIX);
  });

  test("without --run, no order of pauses, resumes and approvals runs a patch that was not itself approved", async () => {
    let asks = 0;
    await using cart = await cartWithModel({ patch: [() => [FIX, DECLINES, BREAKS, { status: 429 }][asks++ % 4]] });
    const { app } = cart;
    const approved = new Set();
    let proofs = 0;
    // The sandbox is never reached: asking for it is what is counted.
    const open = async (run, signal) => ({
      ...(await openWorkspace(app, run, signal)),
      async proofContext() {
        const { attempts } = await getRun(app, run.id);
        if (!approved.has(`${run.id} ${attempts.length}`)) throw new Error("It ran unapproved.");
        proofs++;
        throw new UserError("no-sandbox", "", "");
      },
    });
    const step = (id) => drive(app.store, id, open, app.signal, 1);
    const actions = {
      step,
      pause: (id) => pauseRun(app, id),
      resume: (id) => resumeRun(app, id, { now: true }),
      revise: (id) => requestRunChanges(app, id, { note: "Again." }),
      async approve(id) {
        const { state, attempts } = await getRun(app, id);
        if (state === "AWAITING_APPROVAL") approved.add(`${id} ${attempts.length}`);
        await approveRun(app, id);
      },
    };
    const names = fc.constantFrom("step", "step", "step", "pause", "resume", "revise", "approve", "approve");
    const staysUnrun = async (order) => {
      const { run_id } = await createTask(app, { task: TASK, agent: "model", grants: { live_provider: true } });
      for (const name of order) await actions[name](run_id).catch((error) => expect(error).toBeInstanceOf(UserError));
      expect((await getRun(app, run_id)).failure_class).not.toBe("INTERNAL_ORCHESTRATOR_ERROR");
    };
    await fc.assert(fc.asyncProperty(fc.array(names, { minLength: 30, maxLength: 40 }), staysUnrun), {
      seed: 2,
      numRuns: 6,
    });
    expect(proofs).toBeGreaterThan(0);
  });
});

test("uncommitted changes can be planned on, and become the base only with --include-uncommitted", async () => {
  await using cart = await cartWithModel();
  const { repo } = cart;
  repo.write({ "src/cart.js": `// Mine.\n${CART_BUG}` });
  expect((await cart.start({ agent: "none" })).status).toBe("planned");
  await expect(cart.start()).rejects.toMatchObject({ code: "uncommitted-changes" });

  const run = await cart.start({ includeUncommitted: true, grants: RUN });
  await applyRun(cart.app, run.run_id);
  expect(repo.read("src/cart.js")).toBe(`// Mine.\n${CART_FIX}`);
});

test("a proposal for another version of the file is refused, and one saved on Windows is read", async () => {
  await using cart = await cartWithModel();
  const { replay } = replayOf(cart.repo, { "src/cart.js": CART_FIX });
  const windows = `\ufeff${JSON.stringify(JSON.parse(replay.bytes), null, 2).replaceAll("\n", "\r\n")}`;
  const read = await cart.start({ agent: "replay", replay: { ...replay, bytes: Buffer.from(windows) } });
  expect(read).toMatchObject({ state: "AWAITING_APPROVAL", attempts: [{ changed_files: ["src/cart.js"] }] });

  cart.repo.commit({ "src/cart.js": `\n${CART_BUG}` });
  const stale = await cart.start({ agent: "replay", replay });
  expect(stale).toMatchObject({ exit_code: 4, attempts: [{ reasons: [{ code: "does-not-apply" }] }] });
});

test.for([
  ["READY_FOR_HUMAN_REVIEW", { number: 1, verdict: "NO_REGRESSION" }, 100],
  ["APPLIED", { number: 3, verdict: "PASS" }, 90],
  ["FAILED", { number: 3, verdict: "FAIL" }, 25],
  ["FAILED", { number: 1, verdict: "INCONCLUSIVE", reasons: [{ code: "time-limit" }] }, 10],
  ["FAILED", { number: 1, verdict: "INCONCLUSIVE", reasons: [{ code: "setup-failed" }] }, 0],
  ["FAILED", undefined, 0],
  ["PAUSED_HUMAN_DECISION", { number: 1, verdict: "NEEDS_REVIEW" }, null],
  ["REVIEW", { number: 1, verdict: "PASS" }, null],
])("a run in %s with %o scores %s", ([state, attempt, score]) => {
  expect(runScore({ state }, attempt ? [attempt] : [])).toBe(score);
});

test("a missing key and a malformed reply each give one message with a hint", async () => {
  await using cart = await cartWithModel({ patch: ["Sure! Just use Math.round."] });
  const malformed = await cart.start();
  expect(malformed).toMatchObject({ state: "FAILED", failure_class: "MECHANICAL_OUTPUT_ERROR", score: 0 });
  expect(malformed.stop_hint).toMatch(/\w/);

  cart.repo.env = Object.fromEntries(Object.entries(cart.repo.env).filter(([name]) => !name.startsWith("OPENAI_")));
  const keyless = await cart.repo.cli("do", TASK, ...cart.flags);
  expect(keyless.exitCode).toBe(64);
  expect(keyless.stderr).toMatch(/^error: .*OPENAI_API_KEY.*\nhint: .+\n$/);
});

describe.skipIf(process.platform !== "linux")("while tests run", () => {
  /** The patched code names its process, then waits. */
  async function startWaiting(repo, seconds) {
    const mark = `cart-${Math.random().toString(36).slice(2, 10)}`;
    const waits = `process.title = "${mark}";\nawait new Promise((end) => setTimeout(end, ${seconds * 1000}));\n`;
    const flags = [...repo.replay({ "src/cart.js": waits + CART_FIX }), "--run"];
    const doing = repo.start(["do", TASK, ...flags, "--allow-write", "src", "--json"]);
    const isRunning = () =>
      readdirSync("/proc").some((pid) => {
        try {
          return readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(mark);
        } catch {
          return false;
        }
      });
    await expect.poll(isRunning).toBe(true);
    return { ...doing, isRunning, flags };
  }

  test("Ctrl-C leaves no process and no copy, and the run can be resumed", async () => {
    await using repo = tempRepo(CART);
    const doing = await startWaiting(repo, 2);
    doing.child.kill("SIGINT");
    const { exitCode, stderr } = await doing.done;
    expect([exitCode, stderr]).toEqual([130, expect.stringContaining("repopilot resume")]);
    expect(doing.isRunning()).toBe(false);
    expect(readdirSync(join(repo.home, "tmp"))).toEqual([]);

    const resumed = await repo.cli("mission", "resume", "last", ...doing.flags.slice(2), "--json");
    expect(resumed.json()).toMatchObject({ status: "passed", attempts: [{ verdict: "PASS" }] });
  });

  test("cancel ends them, and the command that was running them", async () => {
    await using repo = tempRepo(CART);
    await using app = await repo.app();
    const doing = await startWaiting(repo, 600);
    await cancelRun(app, "last");
    const { exitCode, json } = await doing.done;
    expect([exitCode, json().status]).toEqual([1, "cancelled"]);
    expect(doing.isRunning()).toBe(false);
  });
});

test("a decision about another patch, and --run or another proposal on resume, are refused", async () => {
  await using cart = await cartWithModel();
  const { app, repo } = cart;
  const { run_id } = await cart.start(replayOf(repo, { "src/cart.js": CART_FIX }));
  for (const decide of [approveRun, rejectRun])
    await expect(decide(app, run_id, { patch_sha256: "0".repeat(64) })).rejects.toMatchObject({ code: "stale-patch" });
  for (const flags of [["--run"], repo.replay({ "src/cart.js": CART_WRONG }).slice(2)])
    expect((await repo.cli("resume", run_id, ...flags, "--json")).json().error.code).toBe("differs-from-run");
  expect((await driveRun(app, run_id)).state).toBe("AWAITING_APPROVAL");
});
