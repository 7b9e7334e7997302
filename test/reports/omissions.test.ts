import { expect, test } from "vitest";
import { getRun } from "../../src/app/runs/runs.js";
import { renderAttempt } from "../../src/cli/render/attempt.js";
import { VERDICT_EXIT_CODES } from "../../src/core/proof.js";
import { AttemptSchema } from "../../src/http/schemas/common.js";
import { markdownReport } from "../../src/reports/markdown.js";
import { storeJudgement } from "../support/attempts.js";
import { mcpInProcess } from "../support/mcp.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";

const not_run = [{ what: "npm run e2e", why: "It needs a browser." }];
const extended = { path: "test/cart.test.js", name: "full price", line: 5, change: "extended" };
const weakened = { path: "test/cart.test.js", name: "rounds", line: 7, change: "weakened" };

test("every face shows what was not run and which tests were edited, the worst first", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  await using mcp = await mcpInProcess(server.app);
  const patch = repo.patch({ "src/cart.js": CART_FIX });
  const id = await storeJudgement(server.app, patch, { not_run, edited_tests: [extended, weakened] });
  const lists = { not_run, edited_tests: [weakened, extended] };

  const [attempt] = (await repo.cli("status", "--json")).json().attempts;
  expect(attempt).toMatchObject(lists);
  expect(AttemptSchema.parse(attempt)).toEqual(attempt);
  expect((await server.get(`/runs/${id}`)).body.attempts).toMatchObject([lists]);
  expect((await mcp.call("get_run", { run_id: id })).attempts).toMatchObject([lists]);
  expect((await repo.cli("why")).stdout).toContain("not run npm run e2e: It needs a browser.");
  const { results } = (await repo.cli("why", "--format", "sarif")).json().runs[0];
  expect(results.map(({ ruleId, level }) => `${ruleId} ${level}`)).toEqual([
    "not-run warning",
    "edited-test warning",
    "edited-test note",
  ]);

  for (const verdict of Object.keys(VERDICT_EXIT_CODES)) {
    for (const render of [renderAttempt, markdownReport])
      expect(render({ ...attempt, verdict })).toMatch(
        /npm run e2e.*a browser.*cart.test.js:7.*rounds.*weakened.*extended/s,
      );
  }
});

test("long lists are cut in the terminal and for a model, and say so", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  await using mcp = await mcpInProcess(app);
  const long = "\u001b[2J".padEnd(2000, "x");
  const run_id = await storeJudgement(app, repo.patch({ "src/cart.js": CART_FIX }), {
    not_run: Array(500).fill({ what: long, why: long }),
    edited_tests: [...Array(500).fill({ ...extended, name: long }), weakened],
  });

  const text = renderAttempt((await getRun(app, run_id)).attempts[0]);
  expect(text).toMatch(/and 492 more.*rounds \(weakened\).*and 493 more/s);
  expect(text).not.toContain("\u001b[2J");
  expect(text.length).toBeLessThan(10_000);
  const { attempts, notes } = await mcp.call("get_run", { run_id });
  expect(attempts[0].edited_tests[0]).toEqual(weakened);
  expect(notes.join()).toMatch(/not_run shows the first \d+ of 500/);
});
