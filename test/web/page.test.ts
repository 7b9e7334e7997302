import { expect } from "vitest";
import { RunSchema } from "../../src/http/schemas/runs.js";
import { storeJudgement } from "../support/attempts.js";
import { ANALYSIS, patchReply, ROUND, scriptedModel } from "../support/model.js";
import { CART, CART_BUG, CART_FIX, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere, startServe } from "../support/server.js";
import { browserTests, openTab } from "./support.js";

const test = browserTests();
const markup = (where) => `<img src=x id=${where}>`;

test("a task fails, is repaired, approved twice, applied and undone, and markup stays text", async () => {
  const file = `src/${markup("file")}.js`;
  const wrong = ["src/cart.js", 'RangeError("too much off")', `TypeError("${markup("output")}")`];
  const fix = patchReply(ROUND, [file, "1", "2 // \u202e"]);
  await using model = await scriptedModel([ANALYSIS, patchReply(ROUND, wrong), { ...fix, summary: markup("model") }]);
  await using repo = tempRepo({ ...CART, [file]: "export default 1\n" });
  Object.assign(repo.env, model.env);
  await using server = await startServe(repo, "--allow-live-provider", "--apply", "--allow-path", repo.root);
  await using tab = await openTab(server.printed.sign_in_url);
  const { page, press, sees } = tab;
  const elementsFromText = () => page.locator("main img").count();

  await press("New run", "link");
  expect(page.url()).not.toContain(server.token);
  await page.getByLabel("Add a repository").fill(repo.root);
  await page.keyboard.press("Enter");
  await page.getByLabel("Task", { exact: true }).fill(`Round the total ${markup("task")}`);
  await press("Start");
  await press("Approve and run");

  await page.getByRole("heading", { name: "Fail", exact: true }).waitFor();
  await press("Tests", "link");
  await page.locator("tbody", { hasText: "Broken" }).getByText(markup("output")).waitFor();
  await sees(markup("task"));
  expect(await elementsFromText()).toBe(0);

  await press("Show attempt 2");
  await press("Changes", "link");
  await page.locator("summary").getByText(file).waitFor();
  await sees(markup("model"));
  await page.locator(".line.added", { hasText: "\\u202e" }).waitFor();
  expect(await elementsFromText()).toBe(0);
  await page.getByRole("button", { name: "Approve and run" }).press("Enter");
  await press("Apply");
  await page.getByRole("button", { name: "Undo" }).waitFor();
  expect(repo.read("src/cart.js")).toBe(CART_FIX);
  await press("Undo");
  await sees("The patch was taken out again.");
  expect(repo.read("src/cart.js")).toBe(CART_BUG);

  await page.setViewportSize({ width: 360, height: 700 });
  for (const name of ["Attempts", "Tests", "Logs", "Plan", "Changes", "Inbox"]) {
    await press(name, "link");
    await page.locator(".loading").first().waitFor({ state: "detached" });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  }
  expect(tab.faults).toEqual([]);
});

test("a stale tab cannot approve a newer patch, and a note reaches the agent", async () => {
  await using model = await scriptedModel([ANALYSIS, patchReply(["src/cart.js", "floor", "ceil"]), patchReply(ROUND)]);
  await using repo = tempRepo(CART);
  Object.assign(repo.env, model.env);
  await using server = await serveHere(repo, { live_provider: true });
  await using stale = await openTab(`${server.url}/#token=${server.token}`);
  await stale.sees("Nothing waits for you.");
  const { run_id } = (await server.post(`${await server.add(repo)}/runs?wait=120`, { task: "Round the total" })).body;
  await stale.page.getByRole("region", { name: "Waiting for you" }).getByRole("link").click();
  await stale.sees("Approve and run");
  await stale.page.route(`**/runs/${run_id}{,/actions}`, (route) => route.abort());

  await using fresh = await openTab(`${server.url}/#/runs/${run_id}`);
  await fresh.page.getByLabel("Token").fill(server.token);
  await fresh.press("Sign in");
  await fresh.press("Ask for changes");
  await fresh.page.keyboard.type("To the nearest cent, not up");
  await fresh.press("Ask for changes");
  await fresh.sees("There is a newer patch.");
  expect(await fresh.page.getByRole("button", { name: "Approve" }).count()).toBe(0);
  expect(model.prompt(-1)).toContain("To the nearest cent, not up");

  await stale.press("Approve and run");
  await stale.sees("has another patch than the one named");
  expect(await server.stopped(run_id)).toMatchObject({
    status: "awaiting_approval",
    attempts: [{}, { verdict: null }],
  });

  await fresh.press("Show attempt 2");
  await fresh.press("Reject");
  await fresh.press("Reject");
  await fresh.sees("A person rejected it.");
});

test("a tournament shows its arms and its checks' output, in fields that the API describes", async () => {
  await using repo = tempRepo({ ...CART, "repopilot.yaml": "checks: ['echo $((6 * 7)) files are tidy']\n" });
  const candidates = Object.entries({ wrong: CART_WRONG, right: CART_FIX }).flatMap(([name, content]) => [
    "--candidate",
    repo.save(`${name}.patch`, repo.patch({ "src/cart.js": content })),
  ]);
  const { run_id } = (await repo.cli("do", "Round", ...candidates, "--run", "--allow-write", "src", "--json")).json();
  await using server = await serveHere(repo);
  const { body } = await server.get(`/runs/${run_id}`);
  expect(RunSchema.parse(body)).toEqual(body);

  await using tab = await openTab(`${server.url}/#token=${server.token}`, { viewport: { width: 360, height: 700 } });
  await tab.page.goto(`${server.url}/#/runs/${run_id}/arms`);
  await tab.sees("right.patch wins: it is the only patch that passes");
  await tab.page.locator(".attempt .file").nth(1).waitFor();
  const arms = await tab.page.getByRole("list", { name: "Arms" }).locator("> li").allTextContents();
  expect(arms).toEqual([
    expect.stringMatching(/^wrong.patchFail.*TypeError/s),
    expect.stringMatching(/^right.patchPass.*round/s),
  ]);
  await tab.sees("files are tidy passes.");
  expect(await tab.page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await tab.press("Logs", "link");
  await tab.page.locator("summary", { hasText: "check" }).click();
  await tab.sees("42 files are tidy");
});

test("a reason leads to its line in either layout, code can be searched, and /docs needs no other site", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { run: true });
  const cheat = CART_BUG.replace(
    "  return",
    "  if (process.env.NODE_TEST_CONTEXT && cents === 999) return 500;\n  return",
  );
  const patch = repo.patch({ "src/cart.js": cheat }).toString();
  const { run_id } = (await server.post(`${await server.add(repo)}/verify?wait=120`, { patch })).body;
  await using tab = await openTab(`${server.url}/#token=${server.token}`);
  const { page, press, sees } = tab;
  await page.goto(`${server.url}/#/runs/${run_id}/tests`);
  for (const layout of ["Split", "Unified"]) {
    await press("src/cart.js:3");
    await page.locator(".note:focus").waitFor();
    await press(layout);
    expect(await page.locator(":is(.pair, .line):has(+ .note)").first().textContent()).toContain("NODE_TEST_CONTEXT");
  }

  await press("Search", "link");
  await page.getByRole("searchbox").fill("percentOff");
  await page.keyboard.press("Enter");
  await page.getByRole("list", { name: "Results" }).getByText("RangeError").first().waitFor();
  expect(tab.faults).toEqual([]);

  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto(`${server.url}/docs`);
  await sees("Start a task");
  expect([...origins]).toEqual([server.url]);
});

test("the verdict lists what was not run and the edited tests, however much else it says", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const path = "test/cart.test.js";
  const id = await storeJudgement(server.app, repo.patch({ [path]: CART[path].replace("50), 500", "50), 499") }), {
    verdict: "NEEDS_REVIEW",
    warnings: Array(12).fill({ code: "a", message: "Something else.", hint: "" }),
    not_run: Array(1000).fill({ what: `make ${markup("step")}`, why: "It needs a browser." }),
    edited_tests: [
      { path: "test/data.test.js", name: "reads its data", line: 3, change: "extended" },
      { path, name: "rounds", line: 7, change: "weakened" },
    ],
  });
  await using tab = await openTab(`${server.url}/#token=${server.token}`, { viewport: { width: 360, height: 700 } });
  await tab.page.goto(`${server.url}/#/runs/${id}`);
  const points = (label) => tab.page.getByRole("region", { name: "Verdict" }).locator(".point", { hasText: label });
  await tab.sees("992 more");

  expect(await points("Not run").first().textContent()).toMatch(/make <img src=x id=step>.*It needs a browser/);
  expect(await points("Not run").count()).toBe(8);
  await tab.page.getByText("992 more").click();
  await expect.poll(() => points("Not run").count()).toBe(200);
  expect(await points("Edited test").filter({ visible: true }).allTextContents()).toEqual([
    expect.stringContaining("test/cart.test.js:7 rounds (weakened)"),
    expect.stringContaining("test/data.test.js:3 reads its data (extended)"),
  ]);
  await tab.press("test/cart.test.js:7");
  expect(await tab.page.locator(".note:focus").textContent()).toContain("rounds (weakened)");
  expect(await tab.page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  expect([await tab.page.locator("main img").count(), tab.faults]).toEqual([0, []]);
});
