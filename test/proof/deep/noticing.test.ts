import { expect, test } from "vitest";
import { proofOptions } from "../../../src/app/proofs/requests.js";
import { openTrees, proofContextOf } from "../../../src/app/runs/workspace.js";
import { isNoticed } from "../../../src/proof/deep/noticing.js";
import { groupIn } from "../../../src/proof/deep/test-groups.js";
import { prepareBase } from "../../../src/proof/prepare.js";
import { runSuite } from "../../../src/proof/run-suite.js";
import { GREEN_TILL } from "../../support/projects.js";
import { tempRepo } from "../../support/repo.js";

const FEES = "def fee(cents):\n    return 2 if cents > 100 else 0\n";
const testOf = (claim) => `from till.fees import fee\n\n\ndef test_fee():\n    assert ${claim}\n`;

test("a test that noticed one edit is asked first, and the others still decide if it passes", async () => {
  await using repo = tempRepo({
    ...GREEN_TILL,
    "till/fees.py": FEES,
    "tests/test_large.py": testOf("fee(500) == 2"),
    "tests/test_least.py": testOf("fee(100) == 0"),
  });
  await using app = await repo.app();
  await using trees = await openTrees(app);
  const commit = repo.git("rev-parse", "HEAD");
  const tree = await trees.treeOf(commit);
  trees.setBase(commit);
  const prepared = await prepareBase(
    await proofContextOf(app, trees, { base: { commit }, proof: proofOptions() }),
    tree,
  );
  const patched = { suite: await runSuite(prepared, tree), summary: { pre_existing: [], flaky: [] }, traces: [] };
  const noticing = { prepared, patch: { trees, patched: tree }, patched, killers: [] };
  const slow = { ...groupIn(patched), ms: 3_600_000 };
  const notices = async (original, replacement) => {
    const edit = { path: "till/fees.py", content: () => Buffer.from(FEES.replace(original, replacement)) };
    return [await isNoticed(noticing, edit, slow), ...noticing.killers.map(({ file }) => file)];
  };

  expect(await notices("return 2", "return 3")).toEqual([true, "tests/test_large.py"]);
  // Had the whole group run, its first failure would have joined the list again.
  expect(await notices("return 2", "return 1")).toEqual([true, "tests/test_large.py"]);
  expect(await notices(">", ">=")).toEqual([true, "tests/test_large.py", "tests/test_least.py"]);
  expect(await notices("100", "101")).toEqual([false, "tests/test_large.py", "tests/test_least.py"]);
});
