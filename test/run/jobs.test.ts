import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { doctorJob } from "../../src/app/jobs/doctor.js";
import { initJob, readJob, specOfJob } from "../../src/app/jobs/job-file.js";
import { migrateLegacy } from "../../src/app/jobs/legacy.js";
import { createJobRun } from "../../src/app/jobs/start.js";
import { approveRun, archiveRun, resumeRun } from "../../src/app/runs/decisions.js";
import { applyRun, driveRun } from "../../src/app/runs/drive.js";
import { checkRepeatedArguments } from "../../src/app/runs/repeated-arguments.js";
import { listRuns } from "../../src/app/runs/runs.js";
import { handOff } from "../../src/app/tasks/handoff.js";
import { parseCheckpoint } from "../../src/core/checkpoint.js";
import { FIX, patchReply, ROUND } from "../support/model.js";
import { CART, CART_FIX, CART_WRONG, GREEN_CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { cartWithModel, jobFile, statesOf, TIDIER_FIX } from "./support.js";

const JOB = `name: rounding
objective: Round it
repository: .
allowed_paths:
  - {kind: tree, path: src}
`;
const read = (text) => readJob({ name: "job.yaml", bytes: Buffer.from(text) });
const fileOf = (text) => ({ name: "checkpoint", bytes: Buffer.from(text) });
const startJob = async ({ app, repo }, keys, request) =>
  driveRun(app, (await createJobRun(app, { file: jobFile(repo, keys), ...request })).run_id);

describe("a job file", () => {
  test("has its defaults, and reads the same with a BOM, CRLF and empty sections", () => {
    expect(read(JOB)).toMatchObject({
      retry_policy: { delays_seconds: [60, 300, 900, 1800, 3600], max_attempts: 8, jitter_fraction: 0.1 },
      gates: { allow_network: false, allow_git_writes: false, max_changed_files: 200, max_context_bytes: 2_000_000 },
      review: { max_correction_rounds: 3, repair_malformed_output_once: true },
    });
    expect(read(`\ufeff${JOB}gates:\nscientific_invariants:\n`.replaceAll("\n", "\r\n"))).toEqual(read(JOB));
  });

  test("with a misspelt key is refused with the line and the nearest key", () => {
    const refusal = {
      message: 'job.yaml, line 7: unknown key "allow_netwrok".',
      hint: 'Did you mean "allow_network"?',
    };
    expect(() => read(`${JOB}gates:\n  allow_netwrok: true\n`)).toThrow(expect.objectContaining(refusal));
    expect(() => read(`${JOB}agents:\n  codex: {comand: [x]}\n`)).toThrow(
      expect.objectContaining({ hint: 'Did you mean "command"?' }),
    );
  });

  test.for([
    ["  - {kind: file, path: a/../b}", "without .."],
    ["  - {kind: tree, path: /etc}", "relative"],
    ["  - {kind: file, path: 'src/*.js'}", "wildcard"],
    ["  - docs", "kind: file"],
    ...["a && b", "a | b", "a; b", "a > b", "a `b`", "a $(b)", "a\\nb"].map((line) => [
      `test_commands: {final: "${line}"}`,
      "allow_shell",
    ]),
    ["agents: {codex: {command: codex exec}}", "list of words"],
    ["agents: {codex: claude, implementer: claude}", "keep one"],
    [`agents: {codex: {command: [x, ghp_${"a1".repeat(18)}]}}`, "holds a secret"],
    ["review: {require_agy: true}", "needs an auditor"],
    ["retry_policy: {delays_seconds: []}", "delays_seconds"],
  ])("with `%s` is refused", ([line, message]) => {
    expect(() => read(`${JOB}${line}\n`)).toThrow(message);
  });

  test("gives each role its agent under the older keys too", () => {
    const agents = `agents:
  codex: {command: [python, -m, dev_autopilot.bridge, --env, MY_AGENT], timeout_seconds: 60}
  agy: Gemini
  claude_reviewer: {provider: claude}
  claude_supervisor: {command: [unused]}\n`;
    expect(specOfJob(read(JOB + agents))).toMatchObject({
      implementer: { name: "command", command: ["repopilot", "bridge", "--env", "MY_AGENT"], timeout_seconds: 60 },
      auditor: { name: "gemini", timeout_seconds: 3600 },
      reviewer: { name: "claude" },
      max_attempts: 4,
    });
    expect(specOfJob(read(`${JOB + agents}review: {require_agy: false}`)).auditor).toBeUndefined();
  });
});

test("init and a fake start work on an empty folder, go through every step, and prove and change nothing", async () => {
  await using repo = tempRepo(CART);
  const [folder, job, db] = ["empty", "job.yaml", "state.sqlite3"].map((name) => join(repo.scratch, name));
  mkdirSync(folder);
  expect((await repo.cli("init", job, "--repository", folder)).exitCode).toBe(0);

  const started = await repo.cli("--db", db, "start", job, "--fake", "--json");
  expect(started.exitCode).toBe(0);
  expect(started.json()).toMatchObject({
    job: "my-job",
    state: "READY_FOR_HUMAN_REVIEW",
    fake: true,
    score: null,
    attempts: [{ verdict: null, audit: { agent: "fake" }, review: { agent: "fake" } }],
  });
  expect(readdirSync(folder)).toEqual([]);

  const real = await repo.cli("start", job);
  expect([real.exitCode, real.stderr]).toEqual([2, expect.stringContaining("gates.allow_network")]);
});

test("a fake run stays within any scope, and even when approved cannot be applied or handed off", async () => {
  await using cart = await cartWithModel();
  const { app, repo } = cart;
  for (const entry of [
    { kind: "file", path: "src/cart.js" },
    { kind: "tree", path: "." },
    { kind: "glob", pattern: "**/?_*.{js,ts}" },
  ])
    expect((await startJob(cart, { allowed_paths: [entry] }, { fake: true })).status).toBe("passed");
  await approveRun(app, "last");
  await expect(applyRun(app, "last")).rejects.toMatchObject({ code: "fake-run" });
  await expect(handOff(app, "last", "model")).rejects.toThrow("no task");
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(cart.asked.analysis).toEqual([]);
});

test("init keeps a file that is there, a run knows its own job, and only a finished run can be archived", async () => {
  await using cart = await cartWithModel();
  const { app, repo } = cart;
  const job = jobFile(repo);
  await expect(initJob(app, job.name)).rejects.toThrow("already there");
  expect(readFileSync(job.name)).toEqual(job.bytes);

  const { run_id } = await createJobRun(app, { file: job, fake: true });
  const commented = { ...job, bytes: Buffer.from(`# A comment.\n${job.bytes}`) };
  expect(await checkRepeatedArguments(app, "last", { job: commented, fake: true })).toBe(run_id);
  await expect(checkRepeatedArguments(app, run_id, { job: jobFile(repo, { name: "other" }) })).rejects.toThrow(
    "not started with",
  );

  await expect(archiveRun(app, run_id)).rejects.toMatchObject({ code: "wrong-state" });
  await driveRun(app, run_id);
  expect((await archiveRun(app, run_id)).archived_at).toEqual(expect.any(String));
  expect(await listRuns(app, { limit: 5 })).toEqual([]);
});

test("commands take all three roles by the context file, and each is told the invariants", async () => {
  await using cart = await cartWithModel();
  const answering = (output, first = "true") => ({
    command: [
      "sh",
      "-c",
      `grep -q 'Money is whole cents' "$DEV_AUTOPILOT_CONTEXT_FILE" && ${first} && echo '${JSON.stringify(output)}' > "$DEV_AUTOPILOT_OUTPUT_FILE"`,
    ],
  });
  const run = await startJob(cart, {
    agents: {
      codex: answering(
        { summary: "Rounded.", changed_paths: [] },
        'echo "$(sed s/floor/round/ src/cart.js)" > src/cart.js',
      ),
      agy: answering({ passed: true, summary: "Sound.", findings: [] }),
      claude_reviewer: answering({ decision: "APPROVE", summary: "Good.", findings: [] }),
    },
    test_commands: { baseline: "node --test", fast: "node --test", final: "node --test" },
    scientific_invariants: ["Money is whole cents"],
  });
  expect(run).toMatchObject({
    state: "READY_FOR_HUMAN_REVIEW",
    attempts: [{ verdict: "PASS", audit: { summary: "Sound." }, review: { summary: "Good." } }],
  });
  expect(run.attempts[0].final_evidence_sha256).toBeUndefined();
});

describe("gates", () => {
  test("what only the final command breaks goes back to the agent, and the corrected patch can be applied", async () => {
    const slow = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";
test("says why", () => assert.throws(() => total(1, 101), /too much off/));\n`;
    await using cart = await cartWithModel({ patch: [TIDIER_FIX, FIX] }, { ...CART, "test/slow.test.js": slow });
    const run = await startJob(cart, {
      test_commands: { fast: "node --test test/cart.test.js", final: "node --test" },
    });

    expect(run.attempts).toMatchObject([
      { verdict: "FAIL", tests: { broken: ["test/slow.test.js::says why"] } },
      { verdict: "PASS", final_evidence_sha256: expect.any(String) },
    ]);
    expect(cart.asked.patch[1]).toContain("says why");
    expect((await applyRun(cart.app, run.run_id)).status).toBe("applied");
  });

  test("a final command with no test results counts by its exit code", async () => {
    await using cart = await cartWithModel({ patch: [TIDIER_FIX, FIX] });
    const test_commands = { final: "true && grep -q 'too much off' src/cart.js", allow_shell: true };
    const run = await startJob(cart, { test_commands });
    expect(run.attempts.map(({ verdict }) => verdict)).toEqual(["FAIL", "PASS"]);
    expect(run.state).toBe("READY_FOR_HUMAN_REVIEW");
  });

  test("max_changed_files and max_correction_rounds bound the patch and the tries", async () => {
    const twoFiles = patchReply(ROUND, ["package.json", '"cart"', '"till"']);
    await using cart = await cartWithModel({ patch: [twoFiles] });
    const run = await startJob(cart, {
      allowed_paths: [{ kind: "glob", pattern: "**/*" }],
      gates: { max_changed_files: 1 },
      review: { max_correction_rounds: 1 },
    });
    expect(run).toMatchObject({
      state: "FAILED",
      failure_class: "SCOPE_VIOLATION",
      correction_rounds: 1,
      exit_code: 1,
    });
  });

  test("require_clean_baseline wants passing tests and no uncommitted changes", async () => {
    await using cart = await cartWithModel();
    const keys = { gates: { require_clean_baseline: true } };
    expect(await startJob(cart, keys)).toMatchObject({ state: "FAILED", failure_class: "TEST_FAILURE" });
    cart.repo.write(GREEN_CART);
    await expect(startJob(cart, keys)).rejects.toMatchObject({ code: "uncommitted-changes" });
    expect(cart.asked.analysis).toEqual([]);
  });

  test("doctor names each thing that would keep a job from starting", async () => {
    await using cart = await cartWithModel();
    const faultsOf = async (keys) =>
      (await doctorJob(cart.app, jobFile(cart.repo, keys), {})).filter(({ ok }) => !ok).map(({ name }) => name);
    expect(await faultsOf({})).toEqual([]);
    expect(
      await faultsOf({
        allowed_paths: [{ kind: "file", path: "src" }],
        gates: { allow_network: false },
        agents: { implementer: "model", reviewer: "nobody" },
      }),
    ).toEqual(["checkout", "gates", "reviewer"]);
  });
});

describe("a legacy checkpoint", () => {
  const parse = (text) => parseCheckpoint("checkpoint", Buffer.from(text));

  test("reads the same as JSON and as shell lines", () => {
    const lines = `\ufeff# Saved.\r\nexport WORKFLOW_STATE="PAUSED_QUOTA"\r\nResume_State='agy_audit'\r\nRETRY_COUNT=2 # so far\r
RETRY_OWNER=agy\r\nNEXT_ATTEMPT_AT=1893456000\r\nSTOP_REASON="Limit #2"\r\nERROR_CLASS=\r\nOTHER=1\r\n`;
    const json = {
      state: "PAUSED_QUOTA",
      resume_state: "AGY_AUDIT",
      retry_count: 2,
      retry_owner: "AGY",
      next_attempt_at: "2030-01-01T01:00:00+01:00",
      stop_reason: "Limit #2",
      error_class: null,
    };
    expect(parse(lines)).toEqual(parse(JSON.stringify(json)));
    expect(parse(lines)).toMatchObject({
      state: "PAUSED_QUOTA",
      changes: { resume_state: "AUDIT", retries: { auditor: 2 }, wake_at: "2030-01-01T00:00:00.000Z" },
    });
  });

  test.for([
    ["", "has no state"],
    ["STATE=DONE", "not a state"],
    ["STATE=FAILED\nnonsense", "line 2"],
    ["STATE=PAUSED_QUOTA\nNEXT_ATTEMPT_AT=01/02/2030", "not a time"],
    ["STATE=FAILED\nRETRY_COUNT=many", "not a whole number"],
    ["[]", "expected record"],
  ])("%j is refused", ([text, message]) => {
    expect(() => parse(text)).toThrow(message);
  });

  test("passes no gate: the checkout's changes are proven before any review", async () => {
    await using cart = await cartWithModel();
    const { app, repo } = cart;
    repo.write({ "src/cart.js": CART_WRONG });
    const job = jobFile(repo, {
      agents: { implementer: "model", reviewer: "model" },
      review: { max_correction_rounds: 0 },
    });
    const imported = await migrateLegacy(app, job, fileOf("STATE=READY_FOR_HUMAN_REVIEW"));
    expect(imported).toMatchObject({ state: "PAUSED_HUMAN_DECISION", attempts: [{ changed_files: ["src/cart.js"] }] });
    expect(await cart.decide(approveRun, imported)).toMatchObject({ state: "FAILED", attempts: [{ verdict: "FAIL" }] });

    repo.write({ "src/cart.js": CART_FIX });
    const due = await migrateLegacy(app, job, fileOf("STATE=PAUSED_QUOTA\nRESUME_STATE=CLAUDE_REVIEW"));
    expect(due.resume_state).toBe("REVIEW");
    expect((await cart.decide(resumeRun, due)).attempts).toMatchObject([
      { verdict: "PASS", review: { decision: "APPROVE" } },
    ]);
    expect(cart.asked.patch).toEqual([]);
  });

  test("with no patch in the checkout starts from the plan", async () => {
    await using cart = await cartWithModel();
    const imported = await migrateLegacy(cart.app, jobFile(cart.repo), fileOf("STATE=FINAL_TESTS"), true);
    await cart.decide(resumeRun, imported);
    const states = await statesOf(cart.app, imported.run_id);
    expect([states[2], states.at(-1)]).toEqual(["PLAN_VALIDATION", "READY_FOR_HUMAN_REVIEW"]);
  });
});
