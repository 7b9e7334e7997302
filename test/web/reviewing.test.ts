import axe from "axe-core";
import { expect } from "vitest";
import { storeJudgement } from "../support/attempts.js";
import { ANALYSIS, patchReply, ROUND, scriptedModel } from "../support/model.js";
import { CART, CART_BUG, CART_FIX, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";
import { browserTests, PASSED, READY, visit } from "./support.js";

const test = browserTests();

test("comments on lines, made with the pointer or the keys, go back to the agent as the correction", async () => {
  await using model = await scriptedModel([ANALYSIS, patchReply(["src/cart.js", "floor", "ceil"]), patchReply(ROUND)]);
  await using repo = tempRepo(CART);
  Object.assign(repo.env, model.env);
  await using server = await serveHere(repo, { live_provider: true });
  const { run_id } = (await server.post(`${await server.add(repo)}/runs?wait=120`, { task: "Round the total" })).body;
  await using tab = await visit(server, `/runs/${run_id}`);
  const { keyboard } = tab.page;
  await tab.press("Comment on line 2");
  await keyboard.type("Leave this check alone");
  await tab.control("Pick a line to comment on").press("Enter");
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await keyboard.type("Nearest, not up");
  await tab.page.reload();
  await tab.press("Send back to the agent");
  await tab.sees("There is a newer patch.");

  await tab.headline("Sent back");
  expect(model.prompt(-1)).toMatch(/src\/cart.js:2\n> if .*\nLeave this check alone/);
  expect(model.prompt(-1)).toMatch(/src\/cart.js:3\n> return Math.ceil.*\nNearest, not up/);
  expect(await tab.page.getByRole("textbox").count()).toBe(0);
});

test("a dropped hunk leaves a patch that is proven afresh, and the two runs stand side by side", async () => {
  const withLimit = (code, limit) =>
    `export const LIMIT = ${limit};\n${"\n".repeat(8)}${code}`.replace("> 100", "> LIMIT");
  await using repo = tempRepo({ ...CART, "src/cart.js": withLimit(CART_BUG, 100) });
  await using server = await serveHere(repo, { run: true });
  const patch = repo.patch({ "src/cart.js": `// More off\n${withLimit(CART_FIX, 200)}` }).toString();
  const { run_id } = (await server.post(`${await server.add(repo)}/verify?wait=120`, { patch })).body;
  await using tab = await visit(server, `/runs/${run_id}`);
  await tab.headline("Fail");
  await tab.press("Drop hunk");
  await tab.press("Prove the rest");
  await tab.headline("Pass");
  expect(await tab.page.locator(".file .added code").allTextContents()).toEqual([expect.stringContaining("round")]);

  await tab.press("Inbox", "link");
  for (const at of [0, 1]) await tab.page.getByRole("checkbox").nth(at).check();
  await tab.press("Show side by side", "link");
  await tab.page.locator(".attempt .file").nth(1).waitFor();
  expect(await tab.page.locator(".attempt h2").allTextContents()).toEqual([
    `Verify run ${run_id.slice(0, 8)} without 1 hunkPass`,
    "Verify a patch to src/cart.jsFail",
  ]);
});

test("axe finds nothing serious in either theme, on a wide screen or a phone's", async () => {
  await using repo = tempRepo({ ...CART, "repopilot.yaml": "checks: ['true']\n" });
  await using server = await serveHere(repo, { run: true, apply: true });
  const changes = { "src/cart.js": `${CART_WRONG}// \u200b\n`, "logo.png": Buffer.from([0, 1]) };
  const patch_base64 = repo.patch(changes).toString("base64");
  const failed = (await server.post(`${await server.add(repo)}/verify?wait=120`, { patch_base64 })).body.run_id;
  const unproven = [{ path: "src/cart.js", start_line: 3, end_line: 3 }];
  const passed = await storeJudgement(
    server.app,
    repo.patch({ "src/cart.js": CART_FIX }),
    { ...PASSED, unproven },
    READY,
  );
  await using tab = await visit(server, "/search");
  const { page } = tab;
  await page.getByRole("searchbox").fill("total");
  await tab.press("Search");
  await tab.go(`/runs/${passed}`);
  await tab.press("Comment on line 3");
  await tab.press("Drop hunk");
  await page.evaluate(axe.source);
  const views = {
    [`/runs/${passed}`]: ".comment",
    [`/runs/${failed}`]: ".file .line",
    [`/runs/${failed}/tests`]: ".output",
    [`/runs/${failed}/logs`]: "[open] .output",
    [`/compare/${failed},${passed}`]: ".attempt + .attempt .file",
    "/": ".listed-run",
    "/new": "textarea",
    "/search": ".result",
    "/repositories": ".repository",
  };
  const findings = [];
  for (const [path, shown] of Object.entries(views)) {
    await tab.go(path);
    await page.locator(shown).first().waitFor();
    for (const [colorScheme, width] of [
      ["light", 1280],
      ["dark", 1280],
      ["light", 360],
      ["dark", 360],
    ]) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      for (const { id, impact, nodes } of violations.filter((each) => /serious|critical/.test(each.impact)))
        findings.push(`${path} ${colorScheme} ${width}: ${impact} ${id} ${nodes[0].html} ${nodes[0].failureSummary}`);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    }
  }
  expect(findings).toEqual([]);
});

test("of 5,000 files and 50,000 tests only those in sight are drawn, and paging keeps the focus", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const paths = Array.from({ length: 5000 }, (_, at) => `f${String(at).padStart(4, "0")}.js`);
  const added = (path) =>
    `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+use("${path}");\n`;
  const tests = Array.from({ length: 50_000 }, (_, at) => ({
    id: `t.js::case ${at}`,
    file: "t.js",
    outcome: "passed",
  }));
  const suite = { tests, load_errors: [], unfinished: [], command: [], exit_code: 0, duration_ms: 1, log: "" };
  const { blobs } = server.app.store;
  const judgement = {
    ...PASSED,
    changed_files: paths,
    patch_sha256: await blobs.put(Buffer.from(paths.map(added).join(""))),
    evidence_sha256: await blobs.putJson({ suites: { baseline: suite, frozen: suite } }),
    edited_tests: [{ path: paths[2500], name: "far down", line: 1, change: "extended" }],
    not_reached: paths.slice(0, 4000).map((path) => ({ path, start_line: 1, end_line: 1 })),
  };
  const id = await storeJudgement(server.app, repo.patch({ "a.js": "1\n" }), judgement);
  await using tab = await visit(server, `/runs/${id}`);
  const { page } = tab;
  await tab.press("f2500.js:1");
  await page.locator(".note:focus").waitFor();
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await page.locator("summary", { hasText: "f4999.js" }).waitFor();
  expect(await page.locator(".file").count()).toBeLessThan(200);

  await tab.press("Tests", "link");
  await page.getByLabel("Filter tests").fill("case 499");
  await tab.sees("1–100 of 111 tests");
  await tab.control("Next").press("Enter");
  await tab.sees("101–111 of 111 tests");
  expect(await page.locator(":focus").textContent()).toBe("Next");
});
