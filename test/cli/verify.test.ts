import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verify } from "../../src/app/proofs/verify.js";
import { packagePath, VERSION } from "../../src/core/package.js";
import { CART, CART_BUG, CART_FIX, CART_GREEN_TESTS, CART_WRONG } from "../support/projects.js";
import { startCli, tempRepo } from "../support/repo.js";

const FIX = { "src/cart.js": CART_FIX };

test("uncommitted changes, stdin, a commit and a range are one patch, and git's own files are not touched", async () => {
  await using repo = tempRepo(CART);
  const changes = { ...FIX, "NEW.md": "untracked\n" };
  const patch = repo.patch(changes);
  const piped = await repo.start(["verify", "--patch", "-", "--json"], patch).done;
  expect(piped.exitCode).toBe(0);
  expect(piped.json()).toMatchObject({
    schema_version: 1,
    base_commit: repo.git("rev-parse", "HEAD"),
    verdict: "PASS",
    assurance: "ASSURANCE_FULL",
    reasons: [],
    warnings: [],
    tests: { fixed: ["test/cart.test.js::rounds"], broken: [], pre_existing: [], flaky: [], passed_count: 3 },
  });

  repo.write(changes);
  const gitState = () => [readFileSync(join(repo.root, ".git/index")), repo.git("count-objects")];
  const before = gitState();
  await using app = await repo.app();
  const { patch_sha256 } = piped.json();
  expect((await verify(app, {})).attempt).toMatchObject({ patch_sha256, verdict: "PASS" });
  expect(gitState()).toEqual(before);

  repo.commit({});
  expect((await verify(app, { revision: "HEAD" })).attempt.patch_sha256).toBe(patch_sha256);
  repo.commit({}, "Nothing");
  expect((await verify(app, { revision: "HEAD~2..HEAD" })).attempt.patch_sha256).toBe(patch_sha256);
});

test("a failure is told in plain text: the verdict, then why, then the next command", async () => {
  await using repo = tempRepo(CART);
  repo.write({ "src/cart.js": CART_WRONG.replace("too much off", "\\u001b[2Jtoo much") });
  const { exitCode, stdout } = await startCli(["verify", "-C", repo.root], { cwd: "/", env: repo.env }).done;
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /^FAIL .*\n.*1 test broken \(test\/cart.test.js::too much off\)[\s\S]*\nNext: repopilot why \w{8}\n$/,
  );
  expect(stdout + (await repo.cli("why-test-failed")).stdout).not.toContain("\u001b");
});

test("NEEDS_REVIEW is settled by --accept for exactly that patch, or by approve, and the verdict stays", async () => {
  await using repo = tempRepo(CART);
  repo.write({ "test/cart.test.js": CART_GREEN_TESTS });
  const first = await repo.cli("verify", "--json", "--accept", "0".repeat(64));
  expect([first.exitCode, first.json().verdict]).toEqual([3, "NEEDS_REVIEW"]);
  const approved = await repo.cli("approve", first.json().run_id.slice(0, 6), "--json");
  expect([approved.exitCode, approved.json().status, approved.json().attempts[0].verdict]).toEqual([
    0,
    "passed",
    "NEEDS_REVIEW",
  ]);
  const accepted = await repo.cli("verify", "--json", "--accept", first.json().patch_sha256);
  expect([accepted.exitCode, accepted.json().verdict]).toEqual([0, "NEEDS_REVIEW"]);
});

test("a secret in a refused patch is neither printed nor stored", async () => {
  await using repo = tempRepo(CART);
  const token = ["ghp", "a1B2".repeat(9)].join("_");
  repo.write({ "src/cart.js": `${CART_BUG}const key = "${token}";\n` });
  const { exitCode, stdout } = await repo.cli("verify", "--json");
  expect(exitCode).toBe(4);
  const diff = (await repo.cli("diff")).stdout;
  expect(diff).toContain("[redacted GitHub token]");
  expect(stdout + diff).not.toContain(token);
});

test("bad input exits 64 with one message and a hint", async () => {
  await using repo = tempRepo(CART);
  const [plain, unborn] = [join(repo.scratch, "plain"), join(repo.scratch, "unborn")];
  mkdirSync(plain);
  repo.git("init", "--quiet", unborn);
  for (const [code, ...args] of [
    ["not-a-repository", "verify", "-C", plain],
    ["no-commits", "verify", "-C", unborn],
    ["unknown-revision", "verify", "no-such-branch"],
    ["no-base", "verify", "HEAD"],
    ["unreadable-file", "verify", "--patch", "missing.patch"],
    ["unknown-run", "status", "ffff"],
    ["bad-usage", "verify", "--test-timeout", "soon"],
    ["bad-usage", "verfy"],
  ]) {
    const { exitCode, stderr, json } = await repo.cli(...args, "--json");
    expect([exitCode, json().error.code]).toEqual([64, code]);
    expect(stderr).toMatch(/^error: .+\n(.+\n)?hint: .+\n$/);
    if (code === "bad-usage") expect(stderr).toContain(args[0] === "verify" ? "verify --help" : "repopilot --help");
  }
});

test("the demo catches a cheat and proves an honest patch", async () => {
  await using repo = tempRepo({});
  const { exitCode, json } = await repo.cli("demo", "--directory", join(repo.scratch, "demo"), "--json");
  expect([exitCode, json().cheat.verdict, json().honest.verdict]).toEqual([0, "NEEDS_REVIEW", "PASS"]);
});

test("the version in cache keys is the package's", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version);
});
