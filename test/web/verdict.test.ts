// The page must never make a patch look better than its evidence, nor say what is no longer so.
import { expect } from "vitest";
import { storeJudgement } from "../support/attempts.js";
import { CART, CART_BUG, CART_FIX, GREEN_CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";
import { browserTests, PASSED, READY, visit } from "./support.js";

const test = browserTests();

test("hunks that were not examined are marked, their file comes first, and the pass is not green", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const patch = repo.patch({ "a.js": "// New\n", "src/cart.js": CART_FIX });
  const deep = { unproven: [], not_reached: [{ path: "src/cart.js", start_line: 3, end_line: 3 }] };
  await using tab = await visit(server, `/runs/${await storeJudgement(server.app, patch, PASSED, READY)}`);
  await tab.sees("Yes, as far as tests can tell.");
  expect(await tab.verdict.getAttribute("class")).toContain("good");

  await tab.go(`/runs/${await storeJudgement(server.app, patch, { ...PASSED, ...deep }, READY)}`);
  await tab.sees("Read the marked place first.");
  expect(await tab.verdict.getAttribute("class")).toContain("warn");
  expect(await tab.page.locator(".file summary strong").allTextContents()).toEqual(["src/cart.js", "a.js"]);
  expect(await tab.page.locator(".line:has(.evidence)").allTextContents()).toEqual([
    expect.stringMatching(/Math.round.*Not examined$/),
  ]);
});

test("code with a NUL is warned of, and invisible characters and stray bytes are shown", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const patch = repo.patch({
    "src/cart.js": `${CART_FIX}// \0\n`,
    "hidden.js": "a\u061c\u00ad\u200c\u3164\u{e0041}\u00a0b\n",
    "latin.js": Buffer.from("// café\n", "latin1"),
  });
  await using tab = await visit(server, `/runs/${await storeJudgement(server.app, patch, PASSED, READY)}`);
  await tab.sees("Read the 3 marked places first.");
  expect(await tab.verdict.textContent()).toContain("src/cart.js This file changes, and cannot be shown");
  expect(await tab.page.locator("summary", { hasText: "src/cart.js" }).textContent()).not.toContain("+0");
  expect(await tab.page.locator(".file .line code").allTextContents()).toEqual([
    "a\\u061c\\u00ad\\u200c\\u3164\\u{e0041}\\u00a0b",
    "// caf\\xe9",
  ]);
});

test("a pass has the colour of its own page in the inbox and side by side", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`many/${index}.js`, "\u202e\n"]));
  const cases = [
    ["clean.js", { "clean.js": "1\n" }, "good"],
    ["nul.js", { "nul.js": "// \0\n" }, "warn"],
    ["hidden.js", { "hidden.js": "a\u202eb\n" }, "warn"],
    ["many/0.js", many, "plain"],
  ];
  const ids = [];
  for (const [, files] of cases) {
    const judgement = { ...PASSED, changed_files: Object.keys(files) };
    ids.push(await storeJudgement(server.app, repo.patch(files), judgement, READY));
  }
  await using tab = await visit(server);
  for (const [path, , tone] of cases)
    await tab.page.locator(".listed-run", { hasText: path }).locator(`.badge.${tone}`).waitFor();
  await tab.go(`/compare/${ids.slice(0, 3).join()}`);
  for (const [path, , tone] of cases.slice(0, 3))
    await tab.page.locator(".attempt", { hasText: path }).locator(`.card h2 .badge.${tone}`).waitFor();
  expect(tab.faults).toEqual([]);
});

test("an approval shows, puts nothing else under the pointer, and can be taken back by a rejection", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { apply: true });
  const id = await storeJudgement(server.app, repo.patch({ "src/cart.js": CART_FIX }), PASSED, READY);
  await using tab = await visit(server, `/runs/${id}`);
  await tab.press("Approve");
  await tab.headline("Approved");
  await tab.control("Approved").waitFor();
  expect(await tab.page.locator("button:hover").allTextContents()).not.toContain("Apply");
  expect(await tab.page.locator(":focus").textContent()).toBe("Approved");

  await tab.press("Reject");
  await tab.press("Reject");
  await tab.headline("Rejected");
  expect(await tab.verdict.textContent()).toContain("Can I merge this? No.");
});

test("a patch that was rejected, is under repair or has been committed is called so", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { apply: true });
  const patch = repo.patch({ "src/cart.js": CART_FIX });
  const store = (judgement, state) => storeJudgement(server.app, patch, judgement, state);
  await using tab = await visit(server, `/runs/${await store({ verdict: "NEEDS_REVIEW" }, "REJECTED")}`);
  await tab.headline("Rejected");
  for (const [state, headline] of [
    ["CORRECTION", "Under repair"],
    ["REVIEW", "Review"],
    ["FAILED", "Failed"],
  ]) {
    await tab.go(`/runs/${await store(PASSED, state)}`);
    await tab.headline(headline);
    expect(await tab.verdict.getAttribute("class")).not.toContain("good");
  }

  repo.write({ "src/cart.js": CART_FIX });
  await tab.go(`/runs/${await store(PASSED, "APPLIED")}`);
  await tab.sees(`The patch is in ${repo.root}, uncommitted.`);
  const verified = await store(PASSED, READY);
  repo.commit({});
  await tab.page.reload();
  await tab.headline("Committed");
  expect(await tab.page.locator("main").textContent()).not.toContain("uncommitted");
  const applied = tab.page.url();
  await tab.go(`/runs/${verified}`);
  await tab.sees("The checkout's HEAD has this change.");
  await tab.sees("Yes, as far as tests can tell.");
  expect(await tab.control("Apply").count()).toBe(0);
  repo.commit({ "src/cart.js": CART_BUG });
  await tab.page.goto(applied);
  await tab.headline("Applied earlier");
});

test("an edited test's reason leads to its line and has the old and new values; fixed tests are named", async () => {
  const path = "test/cart.test.js";
  const odd = (cents) => `test("odd", () => assert.equal(total(333, 50), ${cents}));\n`;
  await using repo = tempRepo({ ...GREEN_CART, [path]: CART[path] + odd(166) });
  await using server = await serveHere(repo, { run: true });
  const patch = repo.patch({ "src/cart.js": CART_FIX, [path]: `// One\n// Two\n${CART[path]}${odd(167)}` }).toString();
  const { run_id } = (await server.post(`${await server.add(repo)}/verify?wait=120`, { patch })).body;
  await using tab = await visit(server, `/runs/${run_id}/tests`);
  await tab.sees("Only if you accept each reason below.");
  const reason = tab.verdict.locator(".point", { hasText: "would otherwise fail" });
  await reason.locator(".quoted").waitFor();
  expect(await reason.locator(".quoted code").allTextContents()).toEqual([odd(166).trim(), odd(167).trim()]);
  expect(await tab.verdict.locator(".point", { hasText: "Fixed" }).textContent()).toContain(`${path}::rounds`);

  await reason.getByRole("button").click();
  expect(await tab.page.locator(".line:has(+ .note:focus) code").textContent()).toBe(odd(166).trim());
  await tab.press("Approve");
  await tab.headline("Accepted");
});

test("the hosts that an agent was kept from are named", async () => {
  await using repo = tempRepo(CART);
  await using server = await serveHere(repo);
  const patch = repo.patch({ "src/cart.js": CART_FIX });
  const id = await storeJudgement(server.app, patch, PASSED, READY, { refused_hosts: ["example.com:443"] });
  await using tab = await visit(server, `/runs/${id}`);
  await tab.sees("It was kept from example.com:443.");
});
