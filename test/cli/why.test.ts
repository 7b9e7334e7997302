import { expect, test } from "vitest";
import { coverRequirements, explainRun, explainTests } from "../../src/app/runs/why.js";
import { CART, CART_FIX, CART_TESTS, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const MORE = `${CART_TESTS}test("legacy", () => assert.fail("old"));\ntest("later", { skip: true }, () => {});\n`;
const PROJECT = { ...CART, "test/cart.test.js": MORE };

const requirementsFile = (...requirements) => JSON.stringify({ schema: "repo-ai.requirements/1", requirements });
const requirement = (kind, ...tests) => ({ text: `About ${tests}`, kind, tests });

test("each test is told as new, old, fixed or unchanged, until the checkout moves on", async () => {
  await using repo = tempRepo(PROJECT);
  await repo.verify({ "src/cart.js": CART_WRONG });
  await using app = await repo.app();
  const told = async (name) => (await explainTests(app, "last", name)).classification;
  expect(
    await Promise.all([undefined, "too much off", "legacy", "rounds", "full price", "later", "nothing"].map(told)),
  ).toEqual([
    "NEW_FAILURE",
    "NEW_FAILURE",
    "PRE_EXISTING_FAILURE",
    "FIXED_IN_OBSERVED_SUITE",
    "UNCHANGED_PASS",
    "INCONCLUSIVE",
    "INCONCLUSIVE",
  ]);
  expect(await explainRun(app, "last")).toMatchObject({
    freshness: "FRESH",
    suites: [
      { name: "baseline", passed: 2, failed: 2, skipped: 1 },
      { name: "frozen", passed: 2, failed: 2, skipped: 1 },
    ],
  });

  repo.write({ "src/other.js": "" });
  const stale = await repo.cli("why-test-failed", "--json");
  expect([stale.exitCode, stale.json().classification, stale.json().freshness]).toEqual([2, "INCONCLUSIVE", "STALE"]);
});

test("each requirement gets the status that its tests earn, and only all verified exits 0", async () => {
  await using repo = tempRepo(PROJECT);
  await repo.verify({ "src/cart.js": CART_FIX });
  await using app = await repo.app();
  const covered = (...requirements) =>
    coverRequirements(app, "last", { name: "r.json", bytes: Buffer.from(requirementsFile(...requirements)) });
  const cases = [
    ["VERIFIED_FAIL_TO_PASS", requirement("change", "test/cart.test.js::rounds")],
    ["VERIFIED_PRESERVED", requirement("preserve", "full price", "too much off")],
    ["NOT_DISCRIMINATING", requirement("change", "full price")],
    ["FAILING", requirement("change", "rounds", "legacy")],
    ["MISSING_TEST", requirement("change", "rounds", "nothing")],
    ["UNMAPPED", requirement("change")],
    ["NOT_OBSERVED", requirement("preserve", "later")],
  ];
  const all = await covered(...cases.map(([, each]) => each));
  expect([all.acceptance, ...all.requirements.map(({ status }) => status)]).toEqual([
    "ACCEPTANCE_PARTIAL",
    ...cases.map(([status]) => status),
  ]);
  expect((await covered(requirement("change"))).acceptance).toBe("ACCEPTANCE_UNMAPPED");

  const exitOf = async (text) =>
    (await repo.cli("coverage", "last", "--requirements", repo.save("r.json", text))).exitCode;
  expect(await exitOf(`\ufeff${requirementsFile(cases[0][1], cases[1][1])}\r\n`)).toBe(0);
  expect(await exitOf(requirementsFile(cases[2][1]))).toBe(1);
  repo.write({ "src/other.js": "" });
  expect(await covered(cases[0][1])).toMatchObject({
    acceptance: "STALE",
    requirements: [{ status: "UNVERIFIED_STALE" }],
  });
});

test("a verdict or evidence that was changed in the store is detected", async () => {
  await using repo = tempRepo(CART);
  const [first, second] = [
    await repo.verify({ "src/cart.js": CART_WRONG }),
    await repo.verify({ "src/cart.js": CART_FIX }),
  ];
  await using app = await repo.app();
  const { db } = app.store;
  const { record } = await db
    .selectFrom("attempts")
    .select("record")
    .where("run_id", "=", first.run_id)
    .executeTakeFirst();
  await db
    .updateTable("attempts")
    .set({ record: record.replace('"FAIL"', '"PASS"') })
    .where("run_id", "=", first.run_id)
    .execute();
  const { content } = await db
    .selectFrom("blobs")
    .select("content")
    .where("sha256", "=", first.evidence_sha256)
    .executeTakeFirst();
  await db
    .updateTable("blobs")
    .set({ content: Buffer.from(content) })
    .where("sha256", "=", second.evidence_sha256)
    .execute();
  for (const { run_id } of [first, second])
    await expect(explainRun(app, run_id)).rejects.toMatchObject({ code: "record-changed" });
});
