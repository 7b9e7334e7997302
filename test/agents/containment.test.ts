// Agents that are shell scripts, well behaved or not, in the real sandbox.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { CART, CART_FIX } from "../support/projects.js";
import { BIN } from "../support/repo.js";
import { bareMachine } from "./support/machine.js";
import { DONE, FIX, report, script } from "./support/scripts.js";
import { openTestAgent } from "./support/test-agent.js";

describe("an agent", () => {
  test.each([
    ["hangs", "sleep 600", "RETRYABLE_TIMEOUT", "within 1 s", 1],
    ["floods its output", "yes", "MECHANICAL_OUTPUT_ERROR", "limit on output"],
    ["floods its errors", "yes >&2", "MECHANICAL_OUTPUT_ERROR", "limit on output"],
    ["crashes", "echo broken >&2; exit 7", "RETRYABLE_AGENT_ERROR", "exited with 7. broken"],
    ["writes no output", FIX, "MECHANICAL_OUTPUT_ERROR", "not a JSON object"],
    [
      "links its output to the host",
      'ln -s /etc/passwd "$DEV_AUTOPILOT_OUTPUT_FILE"',
      "MECHANICAL_OUTPUT_ERROR",
      "not a JSON",
    ],
    [
      "commits",
      `${FIX}; git -c user.name=A -c user.email=a@example.com commit -qam Fix; ${DONE}`,
      "SECURITY_VIOLATION",
      ".git/refs/heads/main",
    ],
    ["plants a setting", `git config core.fsmonitor true; ${DONE}`, "SECURITY_VIOLATION", ".git/config"],
    [
      "plants a hook",
      `mkdir .git/hooks; touch .git/hooks/post-commit; ${DONE}`,
      "SECURITY_VIOLATION",
      "hooks/post-commit",
    ],
    ["removes .git", `rm -rf .git; ${DONE}`, "SECURITY_VIOLATION", ".git/HEAD"],
    ["saves its key in the patch", `echo "$MY_KEY" >key.txt; ${DONE}`, "SECURITY_VIOLATION", "its credential"],
    ["prints its key", 'echo "$MY_KEY"; exit 1', "RETRYABLE_AGENT_ERROR", "[redacted credential]"],
  ])("that %s ends in its class, with the reason", async (_, command, failureClass, reason, timeout_seconds = 120) => {
    await using repo = bareMachine(CART);
    Object.assign(repo.env, { MY_KEY: "of-no-known-shape", REPOPILOT_AGENT_ENV: "MY_KEY" });
    await using agent = await openTestAgent(repo, { ...script(command), timeout_seconds });

    await expect(agent.propose()).rejects.toMatchObject({ failureClass, message: expect.stringContaining(reason) });
  });

  test("that may write git's files still runs nothing outside the sandbox, from any .git, and cannot block on a pipe", async () => {
    await using repo = bareMachine(CART);
    const marker = join(repo.scratch, "ran");
    const plant = `git config core.fsmonitor 'touch ${marker}'; git config filter.x.clean 'touch ${marker}'`;
    const lines = [
      FIX,
      plant,
      `git init -q sub; (cd sub; ${plant}; echo a >a.txt)`,
      "mkfifo src/.gitignore src/.gitattributes",
    ];
    await using agent = await openTestAgent(
      repo,
      script(...lines, "echo '* filter=x' >.gitattributes; chmod 0 sub", DONE),
    );

    const proposal = await agent.propose({ run: { gates: { allow_git_writes: true }, events: [] } });
    expect(await agent.filesOf(proposal)).toEqual({
      ".gitattributes": "* filter=x\n",
      "src/cart.js": CART_FIX,
      "sub/a.txt": "a\n",
    });
    expect(existsSync(marker)).toBe(false);
  });

  test("leaves no child behind", async () => {
    await using repo = bareMachine(CART);
    const seconds = `600.${process.pid}`;
    await using agent = await openTestAgent(repo, script(FIX, `setsid sleep ${seconds} &`, DONE));

    expect(await agent.propose()).toMatchObject({ kind: "patch" });
    const commandOf = (pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8");
      } catch {
        return "";
      }
    };
    await expect.poll(() => readdirSync("/proc").filter((pid) => commandOf(pid).includes(seconds))).toEqual([]);
  });

  test("sees neither the checkout, the user's home, the store nor other variables, but what the user passes on", async () => {
    await using repo = bareMachine(CART);
    repo.saveInHome(".npmrc", "private");
    const shared = repo.save("shared.txt", "shared text");
    Object.assign(repo.env, {
      OTHER: "private",
      PASSED: "passed on",
      REPOPILOT_AGENT_ENV: "PASSED",
      REPOPILOT_AGENT_PATHS: shared,
    });
    const look = `{ env; cat ${shared} ~/.npmrc ${repo.userHome}/.npmrc; ls ${repo.root} ${repo.home}; git log --oneline | wc -l; }`;
    await using agent = await openTestAgent(repo, script(FIX, report(look)));

    const { summary } = await agent.propose();
    expect(summary).toContain("PASSED=passed on");
    expect(summary).toContain("shared text");
    expect(summary).not.toMatch(/private|package\.json|repopilot\.db/);
  });

  test("that is a Python script runs with the user's interpreter", async () => {
    await using repo = bareMachine(CART);
    repo.link("python3", execFileSync("python3", ["-c", "import sys; print(sys.executable, end='')"]).toString());
    const code =
      'import json, os\nopen("a.txt", "w").write("a")\njson.dump({"summary": "ok"}, open(os.environ["DEV_AUTOPILOT_OUTPUT_FILE"], "w"))';
    await using agent = await openTestAgent(repo, {
      name: "command",
      command: ["python3", repo.save("agent.py", code)],
    });

    expect(await agent.filesOf(await agent.propose())).toEqual({ "a.txt": "a" });
  });

  test("with a subscription gets its access token, and never a refresh token that works once", async () => {
    await using repo = bareMachine(CART);
    const saved = JSON.stringify({ tokens: { access_token: "access", refresh_token: "refresh-once" } });
    repo.saveInHome(".codex/auth.json", saved);
    Object.assign(repo.env, { OPENAI_API_KEY: "other", OPENAI_BASE_URL: "http://127.0.0.1:1" });
    repo.install(
      "codex",
      `cat ~/.codex/auth.json ~/.codex/config.toml >seen.txt; env >>seen.txt; echo >~/.codex/auth.json; echo '{"type":"turn.completed"}'`,
    );
    await using agent = await openTestAgent(repo, { name: "codex" });

    const { "seen.txt": seen } = await agent.filesOf(await agent.propose());
    expect(seen).toContain('{"access_token":"access","refresh_token":""}');
    expect(seen).not.toMatch(/API_KEY=|base_url/i);
    expect(readFileSync(join(repo.userHome, ".codex/auth.json"), "utf8")).toBe(saved);
  });

  test("that speaks ACP and ends without an answer is a failure to retry", async () => {
    await using repo = bareMachine(CART);
    await using agent = await openTestAgent(repo, { ...script("echo no such flag >&2; exit 2"), name: "acp" });

    await expect(agent.propose()).rejects.toMatchObject({
      failureClass: "RETRYABLE_AGENT_ERROR",
      message: expect.stringContaining("no such flag"),
    });
  });

  test("that cannot read its earlier conversation starts a new one, from the edits that it had made", async () => {
    await using repo = bareMachine(CART);
    repo.env.CODEX_API_KEY = "of-no-known-shape";
    const fails = (message) => `echo '${JSON.stringify({ type: "turn.failed", error: { message } })}'`;
    repo.install(
      "codex",
      `case "$*" in *resume*) cat ~/.codex/sessions/a.jsonl >seen.txt; ${fails("no such session")}; exit 1;; esac
      grep -q round src/cart.js && exec echo '{"type":"turn.completed"}'
      ${FIX}; mkdir ~/.codex/sessions; echo "$CODEX_API_KEY" >~/.codex/sessions/a.jsonl; ${fails("status 503")}`,
    );
    await using agent = await openTestAgent(repo, { name: "codex" });

    expect(await agent.filesOf(await agent.propose())).toEqual({
      "src/cart.js": CART_FIX,
      "seen.txt": "[redacted credential]\n",
    });
  });

  test("that holds a ceiling is given what is left, and stops the run when it has spent it", async () => {
    await using repo = bareMachine(CART);
    repo.env.ANTHROPIC_API_KEY = "dummy";
    const end = {
      type: "result",
      subtype: "error_max_budget_usd",
      is_error: true,
      total_cost_usd: 0.26,
      usage: { input_tokens: 1, output_tokens: 1 },
    };
    repo.install("claude", `case "$*" in *"--max-budget-usd 0.25") echo '${JSON.stringify(end)}';; esac; exit 1`);
    await using agent = await openTestAgent(repo, { name: "claude" }, { left: async () => ({ usd: 0.25 }) });

    await expect(agent.propose()).rejects.toMatchObject({
      failureClass: "JOB_CONFIGURATION_ERROR",
      charge: { cost_usd: 0.26 },
    });
  });
});

test("an agent starts with a Node that keeps its libraries beside it", async (context) => {
  needs(context, process.env.TEST_NODE_22, "conda-forge's Node 22 (TEST_NODE_22)");
  await using repo = bareMachine(CART);
  repo.install("codex", `node -p '"on Node " + process.versions.node'`);

  const { stdout } = spawnSync(process.env.TEST_NODE_22, [BIN, "agents", "doctor", "--json"], { env: repo.env });

  expect(String(stdout)).toContain("on Node 22.");
});
