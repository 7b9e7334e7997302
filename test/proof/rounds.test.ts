// How often the fixed tests run, counted at the door of the real sandbox.
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { proofOptions } from "../../src/app/proofs/requests.js";
import { openTrees } from "../../src/app/runs/workspace.js";
import { prove, runBaseline } from "../../src/proof/prove.js";
import { openSandbox } from "../../src/sandbox/sandboxes.js";
import { CART, CART_BUG, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const isWholeSuite = ({ argv }) => !argv.some((word) => word.startsWith("--test-name-pattern"));

/** Proves this source against a cached baseline that is said to have taken `baselineMs`. */
async function proveCart(source, { baselineMs, beforeSuiteEnds = async (_ended) => {} }) {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  await using trees = await openTrees(app);
  const [base, real] = [await trees.treeOf(repo.git("rev-parse", "HEAD")), await openSandbox()];
  const place = { cacheFolder: join(app.home, "environments"), userEnv: app.env };
  const contextWith = (after) => {
    const open = async (settings) => {
      const session = await real.open(settings);
      const exec = async (command) => after(command, await session.exec(command));
      return { exec, [Symbol.asyncDispose]: () => session[Symbol.asyncDispose]() };
    };
    return { ...app, ...place, trees, options: proofOptions(), sandbox: { ...real, open } };
  };
  await runBaseline(
    contextWith((_command, exit) => ({ ...exit, duration_ms: baselineMs })),
    base,
  );

  const ended = [];
  const count = async (command, exit) => {
    if (isWholeSuite(command)) await beforeSuiteEnds(ended);
    ended.push(isWholeSuite(command) ? "suite" : "round");
    return exit;
  };
  const patched = await trees.withFiles(base, new Map([["src/cart.js", Buffer.from(source)]]));
  const { judgement } = await prove(contextWith(count), base, patched);
  return [judgement.verdict, ended];
}

const rounds = (count) => Array(count).fill("round");

test.each([
  ["two", CART_FIX, 4],
  ["seven, if it draws a random number", `${CART_FIX}Math.random();\n`, 14],
])("the rounds on each side after a fix are %s", async (_, source, count) => {
  expect(await proveCart(source, { baselineMs: 100 })).toEqual(["PASS", ["suite", ...rounds(count)]]);
});

test.each([
  ["PASS", CART_FIX],
  ["INCONCLUSIVE", `(await import(atob("bm9kZTphc3NlcnQvc3RyaWN0"))).default.equal = () => {};\n${CART_BUG}`],
])("beside a long suite the rounds run ahead, canaries and all, and only once: %s", async (verdict, source) => {
  const beforeSuiteEnds = (ended) => vi.waitUntil(() => ended.length === 4, { timeout: 120_000 });
  expect(await proveCart(source, { baselineMs: 60_000, beforeSuiteEnds })).toEqual([verdict, [...rounds(4), "suite"]]);
});

test.each([
  ["PASS", CART_FIX, 4],
  // One on the base, to see its failure twice, and one that shows no fix.
  ["NO_REGRESSION", `${CART_BUG}export const free = 0;\n`, 2],
])("rounds that ran ahead of a suite's end are not run again: %s", async (verdict, source, count) => {
  const beforeSuiteEnds = (ended) => vi.waitUntil(() => ended.length === 2, { timeout: 120_000 });
  const [given, ended] = await proveCart(source, { baselineMs: 60_000, beforeSuiteEnds });
  expect([given, ended.toSorted()]).toEqual([verdict, [...rounds(count), "suite"]]);
});
