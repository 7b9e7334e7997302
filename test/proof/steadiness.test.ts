import fc from "fast-check";
import { expect, test } from "vitest";
import { unstableIdsIn, withStableIds } from "../../src/proof/stable-ids.js";
import { chanceOfSplit, steadinessOf } from "../../src/proof/steadiness.js";

test("the chance of a split is Fisher's", () => {
  // The tea-tasting table: 1 in 70 for all four cups, and 17 in 70 for three or more.
  expect(chanceOfSplit({ rounds: 4, failed_on_base: 0, failed_on_patch: 4 })).toBeCloseTo(1 / 70);
  expect(chanceOfSplit({ rounds: 4, failed_on_base: 1, failed_on_patch: 3 })).toBeCloseTo(17 / 70);
});

test.each([
  [3, 0, 3, false, "steady"],
  [8, 0, 0, false, "flaky"],
  [24, 0, 2, false, "flaky"],
  [24, 7, 9, false, "flaky"],
  [16, 0, 8, false, "made-flaky"],
  [3, 0, 1, true, "made-flaky"],
  [8, 1, 8, false, "steady"],
  [24, 21, 24, false, "flaky"],
])(
  "of %i rounds, %i fail on the base and %i with the patch (chance added: %s): %s",
  (rounds, base, patch, adds_chance, expected) => {
    const paired = { rounds, failed_on_base: base, failed_on_patch: patch, adds_chance };
    expect(steadinessOf({ steady_on_base: base === 0, steady_on_patch: patch === rounds, paired }, true)).toBe(
      expected,
    );
  },
);

test("IDs that vary come out the same in every run, and the others stay as they are", () => {
  const values = fc.oneof(
    fc.uniqueArray(fc.uuid({ version: 4 }), { minLength: 6, maxLength: 6 }),
    fc.uniqueArray(
      fc.date({ min: new Date(0), max: new Date(1e12), noInvalidDate: true }).map((date) => date.toISOString()),
      { minLength: 6, maxLength: 6 },
    ),
    fc.uniqueArray(
      fc.nat().map((number) => `<Bill at 0x${(2 ** 32 + number).toString(16)}>`),
      { minLength: 6, maxLength: 6 },
    ),
  );
  const property = fc.property(values, (all) => {
    const runs = [0, 2, 4].map((at) => ({
      tests: ["t.py::a", `t.py::b[${all[at]}]`, "t.py::b[fixed]", `t.py::b[${all[at + 1]}]`].map((id) => ({
        id,
        file: "t.py",
      })),
    }));
    const [first, ...others] = runs.map((run) =>
      withStableIds(run, unstableIdsIn(runs[0], runs[1])).tests.map(({ id }) => id),
    );
    expect(others).toEqual([first, first]);
    expect([first[0], first[2], new Set(first).size]).toEqual(["t.py::a", "t.py::b[fixed]", 4]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
