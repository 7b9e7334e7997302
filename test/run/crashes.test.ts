import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { createJobRun } from "../../src/app/jobs/start.js";
import { packagePath } from "../../src/core/package.js";
import { NO_GRANTS } from "../../src/core/run.js";
import { Store } from "../../src/store/store.js";
import { ENGINES, freshDatabase } from "../support/databases.js";
import { FIX, patchReply } from "../support/model.js";
import { startCli } from "../support/repo.js";
import { APPROVES, cartWithModel, jobFile, statesOf } from "./support.js";

const STATES = [
  ...["CREATED", "PLAN_VALIDATION", "BASELINE_VALIDATION", "IMPLEMENTATION", "SCOPE_VALIDATION", "CORRECTION"],
  ...["SCOPE_VALIDATION", "FAST_TESTS", "AUDIT", "REVIEW", "PAUSED_QUOTA", "REVIEW", "FINAL_TESTS"],
  "READY_FOR_HUMAN_REVIEW",
];

test("killed before and after the commit of every transition, a job loses no event and repeats no answered call", async () => {
  const limited = { status: 429 };
  await using cart = await cartWithModel({
    patch: [patchReply(["package.json", '"cart"', '"out-of-scope"']), FIX],
    // A refusal is no answer, so the step that is killed before its pause is committed asks again.
    review: [limited, limited, APPROVES],
  });
  const { app, repo } = cart;
  const agents = { implementer: "model", auditor: "model", reviewer: "model" };
  const { run_id } = await createJobRun(app, {
    file: jobFile(repo, { agents, retry_policy: { delays_seconds: [0] } }),
  });
  const NODE_OPTIONS = `--import=${new URL("kill-at-commit.js", import.meta.url)}`;

  for (let count = 1; count < STATES.length; count++) {
    for (const moment of ["before", "after"]) {
      const env = { ...repo.env, NODE_OPTIONS, KILL_AT_COMMIT: moment };
      const { exitCode, stderr } = await startCli(["resume", run_id], { cwd: repo.root, env }).done;
      expect(exitCode, stderr).toBeNull();
      expect(await statesOf(app, run_id)).toEqual(STATES.slice(0, moment === "before" ? count : count + 1));
    }
  }
  expect((await repo.cli("status", run_id, "--json")).json()).toMatchObject({ status: "passed", score: 95 });
  expect(Object.values(cart.asked).map((prompts) => prompts.length)).toEqual([1, 2, 1, 3]);
}, 900_000);

test("a short soak of random kills ends in one final state", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [packagePath("bench/soak.js"), "--kills", "3"]);
  expect(JSON.parse(stdout).kills).toBe(3);
});

describe.for(ENGINES)("on %s", (engine) => {
  test("of 100 simultaneous approve and reject pairs from two processes, exactly one of each wins", async (context) => {
    const location = await freshDatabase(context, engine);
    await using store = await Store.open(location);
    const deciders = ["approve", "reject"].map((decision) => {
      const child = spawn(process.execPath, [packagePath("test/run/decider.js"), location, decision]);
      context.onTestFinished(async () => {
        if (child.kill()) await once(child, "exit");
      });
      const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
      return async (line) => {
        child.stdin.write(`${line}\n`);
        return (await lines.next()).value;
      };
    });
    const tellBoth = (line) => Promise.all(deciders.map((tell) => tell(line)));

    for (let pair = 0; pair < 100; pair++) {
      const created = await store.runs.create({ kind: "do", repository: "/", base: { commit: "" }, grants: NO_GRANTS });
      const { run } = await store.runs.update(created, {
        changes: { state: "AWAITING_APPROVAL" },
        attempts: [{ number: 1, patch_sha256: "" }],
        event: { type: "transition", data: { to: "AWAITING_APPROVAL" } },
      });
      await tellBoth(run.id);
      const outcomes = await tellBoth("decide");
      expect(outcomes.toSorted()).toEqual(["run-changed", "won"]);
      const { events, attempts } = await store.runs.getChecked(run.id);
      const isApproved = outcomes[0] === "won";
      expect(events.slice(2).map(({ data }) => data.to)).toEqual([isApproved ? "FAST_TESTS" : "REJECTED"]);
      expect(attempts[0].approved_at !== undefined).toBe(isApproved);
    }
  });
});
