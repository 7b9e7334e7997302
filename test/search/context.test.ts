import { expect, test } from "vitest";
import { replaceOnce } from "../../src/patch/edits.js";
import { nameOf, SHOP, searchable } from "./shop.js";

const contextOf = (shop, retrieval) => shop.retrieve((retriever) => retriever.context({ limit: 1, ...retrieval }));

test("the best symbol comes with its callers, its tests and its file's imports", async () => {
  await using shop = await searchable();

  const names = (await contextOf(shop, { task: "`round_half_even` should take a precision" })).map(nameOf);

  expect(names[0]).toBe("shop/money.py round_half_even");
  expect(names).toEqual(
    expect.arrayContaining([
      "shop/cart.py Cart.total",
      "shop/money.py split_evenly",
      "tests/test_money.py test_cents",
      "shop/money.py",
    ]),
  );
  expect(names.join()).not.toMatch(/mail|login/);
});

test("after a failure, its frames, its test and what that test imports come before the task's code", async () => {
  await using shop = await searchable();
  const failure = 'tests/test_money.py::test_thirds\n  File "/work/shop/mail.py", line 3, in deliver\nAssertionError';

  const names = (await contextOf(shop, { task: "Let `validate` trim", failure, limit: 8 })).map(nameOf);

  expect(names.slice(0, 2)).toEqual(["shop/mail.py deliver", "tests/test_money.py test_thirds"]);
  expect(names[2]).toBe("shop/money.py split_evenly");
  expect(names).toContain("shop/auth/login.py validate");
});

test("an excerpt is the file's exact text, so it can be edited as a snippet", async () => {
  const bytes = Buffer.from("x = 1\r\n\r\n# Caf\xe9 prices.\r\n@cached\r\ndef price():\r\n\treturn 2  \r\n", "latin1");
  await using shop = await searchable({ "menu.py": bytes });

  const [excerpt] = await shop.retrieve((retriever) => retriever.search("price", 1));

  expect(excerpt).toMatchObject({ symbol: "price", start_line: 3, end_line: 6 });
  expect(replaceOnce("menu.py", bytes, excerpt.text, "").toString()).toBe("x = 1\r\n\r\n\n");
});

test("the context keeps to its budget, shows no line twice, and gives only the head of a class that is too large", async () => {
  const methods = Array.from({ length: 200 }, (_, n) => `    def ledger_${n}(self):\n        return ${n}\n`);
  await using shop = await searchable({ "books.py": `class Ledger:\n    """The books."""\n${methods.join("")}` });

  const small = await contextOf(shop, { task: "Ledger", limit: 100, tokens: 200 });
  const large = await contextOf(shop, { task: "Ledger", limit: 100 });

  expect(small[0].text).toBe('class Ledger:\n    """The books."""');
  expect(small.map(({ text }) => text).join("").length).toBeLessThanOrEqual(800);
  expect(small.length).toBeGreaterThan(10);
  expect(large).toMatchObject([{ symbol: "Ledger", start_line: 1, end_line: 402 }]);
});

test("a task that matches nothing has an empty plan that says so, and still gets some source", async () => {
  await using shop = await searchable(SHOP);

  const plan = await shop.retrieve((retriever) => retriever.plan("Xylophone"));

  expect(plan).toMatchObject({ files: [], unknowns: expect.arrayContaining(["No file matches the task's words."]) });
  expect((await contextOf(shop, { task: "Xylophone" })).map(nameOf)).toEqual(["shop/auth/login.py validate"]);
});
