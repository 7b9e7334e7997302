// What a person types, chooses or presses must have just the effect that it seems to have.
import { expect } from "vitest";
import { storeJudgement } from "../support/attempts.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";
import { browserTests, openTab, PASSED, READY, visit } from "./support.js";

const test = browserTests();
const field = ({ page }, name) => page.getByLabel(name, { exact: true });
const idOf = (route) => route.split("/").at(-1);

test("a page outlives its server: it goes on with the same token, and asks for a new one", async () => {
  await using repo = tempRepo(CART);
  repo.env.REPOPILOT_TOKEN = "first";
  const first = await serveHere(repo);
  const port = Number(new URL(first.url).port);
  await first.add(repo);
  await using tab = await visit(first, "/new");
  await field(tab, "Task").fill("Half a thought");
  await first[Symbol.asyncDispose]();
  await tab.sees("The server does not answer.");
  await tab.press("Inbox", "link");
  {
    await using second = await serveHere(repo, {}, { port });
    await tab.sees("Nothing waits for you.");
    await tab.page.getByText("The server does not answer.").waitFor({ state: "detached" });
    await tab.go("/new");
    expect(second.errors).toEqual([]);
  }
  repo.env.REPOPILOT_TOKEN = "second";
  await using third = await serveHere(repo, {}, { port });
  await field(tab, "Token").fill(third.token);
  await tab.press("Sign in");
  expect(await field(tab, "Task").inputValue()).toBe("Half a thought");
});

test("each tab keeps its repository, and a double click starts one run and removes one repository", async () => {
  await using one = tempRepo(CART);
  await using two = tempRepo(CART);
  await using server = await serveHere(one, { paths: [one.root, two.root] });
  const ids = [idOf(await server.add(one)), idOf(await server.add(two))];
  await using first = await visit(server, "/new");
  await first.page.getByRole("combobox").selectOption(ids[0]);
  await using second = await openTab(`${server.url}/#/new`, { beside: first });
  await second.page.getByRole("combobox").selectOption(ids[1]);
  await field(first, "Task").fill("Round the total");
  await first.control("Plan").dblclick();
  await first.headline("Planned");
  expect((await server.get("/runs")).body.runs.map(({ repository }) => repository)).toEqual([one.root]);

  await first.go("/repositories");
  await first.control("Remove").click();
  await first.page.getByText(two.root, { exact: true }).waitFor({ state: "detached" });
  // The next row has moved under the pointer by the second click.
  await first.page.mouse.down({ clickCount: 2 });
  await first.page.mouse.up({ clickCount: 2 });
  await first.press("Index");
  await first.sees("The index has");
  expect((await server.get("/repositories")).body.repositories).toHaveLength(1);
  await second.page.reload();
  await second.sees("The one that was chosen here has been removed.");
});

test("the inbox says what each run changes, and texts, filters and the scroll are kept", async () => {
  await using repo = tempRepo(CART);
  await using other = tempRepo(CART);
  await using server = await serveHere(repo);
  const tests = { fixed: ["t.js::rounds"], new_api: [], broken: [], pre_existing: [], flaky: [], passed_count: 1 };
  const patch = repo.patch({ "src/cart.js": CART_FIX });
  for (let count = 0; count < 6; count++) await storeJudgement(server.app, patch, { ...PASSED, tests }, READY);
  await storeJudgement({ ...server.app, folder: other.root }, other.patch({ "b.js": "1\n" }), PASSED, READY);
  await server.add(repo);
  await using tab = await visit(server, "/", { viewport: { width: 900, height: 350 } });
  const { page } = tab;
  const rows = page.locator(".listed-run .changes");
  await page.getByLabel("Repository").selectOption({ label: other.root });
  await expect.poll(() => rows.allTextContents(), { timeout: 60_000 }).toEqual(["b.js"]);
  await page.getByLabel("Repository").selectOption({ label: repo.root });
  await page.getByLabel("Status").selectOption("passed");
  await rows.nth(5).scrollIntoViewIfNeeded();
  expect(await rows.allTextContents()).toEqual(Array(6).fill("src/cart.js · fixes rounds"));
  const scrolled = await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(scrollY))));
  await rows.nth(5).click();

  await tab.press("Reject");
  await page.keyboard.type("Not like this");
  await page.goBack();
  await rows.nth(5).waitFor();
  expect([scrolled > 0, await page.evaluate(() => scrollY)]).toEqual([true, scrolled]);
  expect([await page.getByLabel("Status").inputValue(), await rows.count()]).toEqual(["passed", 6]);
  await page.goForward();
  await page.reload();
  expect(await field(tab, "Why? (optional)").inputValue()).toBe("Not like this");

  await tab.go("/new");
  await field(tab, "Task").fill("Round it");
  await tab.press("Verify a patch");
  await tab.press("Do a task");
  expect(await field(tab, "Task").inputValue()).toBe("Round it");
});

test("a search is answered afresh, leads to more, and is there again after Back", async () => {
  const prices = Array.from({ length: 14 }, (_, at) => [`src/p${at}.js`, `export function price${at}(tariff) {}\n`]);
  await using repo = tempRepo(Object.fromEntries(prices));
  await using server = await serveHere(repo);
  await server.add(repo);
  await using tab = await visit(server, "/search");
  const results = tab.page.getByRole("list", { name: "Results" }).getByRole("listitem");
  await tab.page.getByRole("searchbox").fill("tariff");
  await tab.press("Search");
  await tab.press("Show more");
  await tab.sees("That is all");
  expect([await results.count(), await tab.page.locator(":focus").textContent()]).toEqual([14, "That is all"]);

  repo.write({ "src/p0.js": "export function renamed(tariff) {}\n" });
  await tab.press("Search");
  await tab.sees("renamed");
  await tab.press("Inbox", "link");
  await tab.page.goBack();
  await tab.sees("renamed");
  expect(await tab.page.getByRole("searchbox").inputValue()).toBe("tariff");
});

test("bad input is told in the words of the page's own fields", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { live_provider: true });
  await server.add(repo);
  await using tab = await visit(server, "/new");
  const refusalOf = async (values, expected) => {
    for (const [name, value] of Object.entries(values)) await field(tab, name).fill(value);
    await tab.press("Start");
    const alert = tab.page.getByRole("alert").filter({ hasText: expected });
    expect(await alert.textContent()).not.toMatch(/--|_|\/docs|expected|repopilot /);
  };
  await refusalOf({ Task: " " }, "“Task” cannot be empty.");
  await refusalOf({ Task: "Round", Agent: "a".repeat(101) }, "“Agent” can have at most 100 characters.");
  await refusalOf({ Agent: "replay" }, "cannot be used from this page");
  repo.write({ "src/cart.js": CART_FIX });
  await refusalOf({ Agent: "" }, "or tick “Make uncommitted changes part of the base”");
  await tab.press("Verify a patch");
  await refusalOf({ "Or a commit or range": "nowhere" }, "A diff goes in “Patch”.");
  await refusalOf({ Patch: "x" }, "Both a patch and a commit are given.");
  await refusalOf({ "The patch may change": "../up" }, '"../up" in “The patch may change” is not inside');
});

test("in the API's docs, a run's events answer at once, and every body has an example of its own", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  await storeJudgement(server.app, repo.patch({ "src/cart.js": CART_FIX }), {}, "AWAITING_APPROVAL");
  const { paths, components } = (await server.get("/openapi.json")).body;
  const bodies = Object.entries(paths).flatMap(([path, { post }]) => {
    const schema = post?.requestBody?.content["application/json"].schema;
    return schema ? [[path, schema.$ref ? components.schemas[idOf(schema.$ref)] : schema]] : [];
  });
  expect(bodies.length).toBeGreaterThan(10);
  expect(bodies.filter(([, { example }]) => !example).map(([path]) => path)).toEqual([]);

  await using tab = await visit(server);
  await tab.page.goto(`${server.url}/docs`);
  await tab.page.getByText("Follow a run's events").click();
  await tab.press("Try it out");
  await tab.page.getByPlaceholder("id", { exact: true }).fill("last");
  await tab.press("Execute");
  await tab.page.locator(".live-responses-table").getByText("AWAITING_APPROVAL").waitFor();
});
