import { expect, test } from "vitest";
import { ANALYSIS, scriptedModel } from "../support/model.js";
import { tempRepo } from "../support/repo.js";
import { SHOP } from "./shop.js";

test("search reads its query from stdin and prints JSON", async () => {
  await using repo = tempRepo(SHOP);

  const run = await repo.start(["search", "-", "--files", "--limit", "1", "--json"], "Cart.checkout charges twice")
    .done;

  expect(run.json().results).toEqual([
    {
      path: "shop/cart.py",
      symbol: "Cart.checkout",
      kind: "async_method",
      start_line: 8,
      end_line: 9,
      score: expect.any(Number),
      reasons: expect.arrayContaining(["defines checkout"]),
    },
  ]);
});

test("search shows people each place and why, with control characters made harmless", async () => {
  await using repo = tempRepo({ "a\u001b[2J.py": "def zebra(): pass\n" });

  const { stdout } = await repo.cli("search", "the", "zebra");

  expect(stdout).toContain("a\\u001b[2J.py:1-1  function zebra\n  ");
  expect(stdout).toContain("Searched without embeddings.");
});

test("an unknown kind is a usage error that lists the kinds", async () => {
  await using repo = tempRepo(SHOP);

  const run = await repo.cli("search", "cart", "--kind", "struct");

  expect(run).toMatchObject({ exitCode: 64, stderr: expect.stringContaining("class, function, method") });
});

test("index counts what it read and what it skipped", async () => {
  await using repo = tempRepo({ ...SHOP, "vendor/a.js": "a();\n" });

  const { stdout } = await repo.cli("index", "--no-embeddings");

  expect(stdout).toBe("Indexed 6 files (7 read now), 9 symbols and 0 commits.\nSkipped: 1 vendored.\n");
});

test("analyze needs the grant, then shows the model the task's code and prints its analysis", async () => {
  await using repo = tempRepo(SHOP);
  await using model = await scriptedModel([ANALYSIS]);
  Object.assign(repo.env, model.env);

  expect((await repo.cli("analyze", "Reject short passwords")).exitCode).toBe(64);
  const run = await repo.cli("analyze", "Reject short passwords", "--allow-live-provider", "--json");

  expect(run.json()).toEqual(ANALYSIS);
  expect(model.requests).toHaveLength(1);
  expect(model.prompt(0)).toContain(SHOP["shop/auth/login.py"].trim());
});
