import { expect, test } from "vitest";
import { fileScores, ROLE_WEIGHTS, WEIGHTS } from "../../src/search/scores.js";
import { SHOP, searchable } from "./shop.js";

test.for(Object.keys(WEIGHTS))("on an equal %s signal, source outranks tests, examples and text", (signal) => {
  const files = Object.keys(ROLE_WEIGHTS).map((role) => ({ role }));
  const [source, ...others] = fileScores({ files }, [[signal, { files: files.map(() => 1) }]]);

  expect(source).toBeGreaterThan(Math.max(...others));
  expect(Math.min(...others)).toBeGreaterThan(0);
});

test("a file that is often changed with the best test is found through it", async () => {
  await using shop = await searchable({ ...SHOP, "shop/depot.py": "x = 0\n", "shop/yard.py": "x = 0\n" });
  const tests = "tests/test_money.py";
  for (const line of ["x = 1\n", "x = 2\n"])
    shop.repo.commit({ [tests]: SHOP[tests] + line, "shop/depot.py": line }, "Go on");

  const { results } = await shop.search("thirds and cents", { files: true });

  expect(results.map(({ path }) => path)).toEqual([tests, "shop/depot.py"]);
  expect(results[1].reasons).toEqual([`changed with ${tests}`]);
});

test("of two equal matches, the one that the best file names comes first", async () => {
  const alike = "def run():\n    return parcel\n";
  const lead = "from . import zinc\ndef send():\n    return late(parcel)\n";
  await using shop = await searchable({ "post.py": lead, "iron.py": alike, "zinc.py": alike });

  const { results } = await shop.search("the parcel is late", { files: true });

  expect(results.map(({ path }) => path)).toEqual(["post.py", "zinc.py", "iron.py"]);
  expect(results[1].reasons).toContain("named in post.py");
});
