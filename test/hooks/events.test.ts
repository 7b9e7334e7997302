import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { answerEvent } from "../../src/app/hooks/agent-events.js";
import { requestsOfGitHook } from "../../src/app/hooks/git-events.js";
import { replyTo } from "../../src/app/hooks/replies.js";
import { CART_BUG, CART_FIX, CART_GREEN_TESTS, CART_WRONG, GREEN_CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const sender = (repo) => (name) =>
  answerEvent(name, {
    host: "claude",
    input: JSON.stringify({ session_id: "one", cwd: repo.root }),
    options: { folder: "/", env: repo.env },
  });

test("an agent that breaks a test is sent back even if it commits, may give up, and is let go once it mends it", async () => {
  await using repo = tempRepo(GREEN_CART);
  // The user's own edit, from before the session, is not the agent's to answer for.
  repo.write({ "test/cart.test.js": CART_GREEN_TESTS.replace(/^test\("full.*\n/m, "") });
  const send = sender(repo);
  expect([await send("start"), await send("stop")]).toEqual([{}, {}]);

  repo.commit({ "src/cart.js": CART_WRONG });
  await send("start");
  const { toAgent, toPerson } = await send("stop");
  expect([toPerson, toAgent.length < 2000]).toEqual([undefined, true]);
  expect(toAgent).toMatch(/too much off[\s\S]*RangeError[\s\S]*you may then stop/);
  expect(await send("stop")).toEqual({ toPerson: expect.stringContaining("FAIL") });

  repo.write({ "src/cart.js": CART_FIX });
  expect(await send("stop")).toEqual({ toPerson: expect.stringContaining("NO_REGRESSION") });
});

test("an edited expectation goes to the person alone", async () => {
  await using repo = tempRepo(GREEN_CART);
  const send = sender(repo);
  await send("start");
  repo.write({ "src/cart.js": CART_WRONG, "test/cart.test.js": CART_GREEN_TESTS.replace("RangeError", "TypeError") });
  expect(await send("stop")).toEqual({ toPerson: expect.stringContaining("NEEDS_REVIEW") });
});

test("after three rounds the agent is let go", () => {
  const attempt = { verdict: "FAIL", reasons: [{ message: "x".repeat(9000) }], run_id: "a" };
  expect([2, 3].map((rounds) => Object.keys(replyTo(attempt, rounds)))).toEqual([["toAgent"], ["toPerson"]]);
  expect(replyTo(attempt, 0).toAgent.length).toBeLessThan(2000);
});

test("our own error traps no agent, and reads as no pass", async () => {
  await using repo = tempRepo(GREEN_CART);
  const { exitCode, json } = await repo.start(["hooks", "run", "codex", "stop"], JSON.stringify({ cwd: repo.scratch }))
    .done;
  expect([exitCode, json()]).toEqual([0, { systemMessage: expect.stringContaining("NOT checked") }]);
});

test("pre-commit judges what `git commit -a` would commit", async () => {
  await using repo = tempRepo(GREEN_CART);
  await repo.cli("hooks", "install", "pre-commit");
  const commit = (source) => {
    repo.write({ "src/cart.js": source });
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return spawnSync("git", [...author, "commit", "-qam", "Change"], { cwd: repo.root, env: repo.env }).status;
  };
  expect([commit(CART_WRONG), commit(CART_FIX)]).toEqual([1, 0]);
});

test("pre-push judges the commits that no remote has", async () => {
  await using repo = tempRepo(GREEN_CART);
  const pushed = repo.commit({ "src/cart.js": CART_FIX });
  repo.git("update-ref", "refs/remotes/origin/main", pushed);
  const tip = repo.commit({ "src/cart.js": CART_BUG });
  const none = "0".repeat(40);
  await using app = await repo.app();
  const lines = `refs/heads/new ${tip} refs/heads/new ${none}\n(delete) ${none} refs/heads/old ${pushed}\n`;
  expect(await requestsOfGitHook(app, "pre-push", lines)).toEqual([{ revision: `${pushed}..${tip}` }]);
});
