// Adds to real fixes one unrelated change that the suite does not catch, and sees whether --deep names it.
// Usage: deep.js CLONE COMMIT...
import { join } from "node:path";
import { openApp } from "../dist/app/app.js";
import { verify } from "../dist/app/proofs/verify.js";
import { openTrees } from "../dist/app/runs/workspace.js";
import { sha256 } from "../dist/core/hash.js";
import { placeOf } from "../dist/core/text.js";
import { resolveCommit } from "../dist/git/checkout.js";
import { projectOf } from "../dist/proof/detect.js";
import { prepareProject } from "../dist/proof/prepare.js";
import { rolesByPath } from "../dist/proof/roles.js";
import { runSuite } from "../dist/proof/run-suite.js";
import { openSandbox } from "../dist/sandbox/sandboxes.js";
import { nodesOf } from "../dist/syntax/nodes.js";
import { languageOf, withSyntax } from "../dist/syntax/parse.js";
import { median } from "./support/timing.js";

const [folder, ...commits] = process.argv.slice(2);
const MAX_TRIES = 25;
const FLIPS = { "==": "!=", "===": "!==", "!=": "==", "<": "<=", ">": ">=", "&&": "||", and: "or" };

/** Each flips one operator in a source file that the fix leaves alone. Bounds come first, and the commit seeds the rest of the order. */
async function changesOfBehaviour({ trees, project }, tree, changedPaths, commit) {
  const roleOf = rolesByPath(project);
  const isLibrary = (path) => roleOf(path) === "source" && languageOf(path) && !/^(docs|examples)\/|config/.test(path);
  const found = [];
  for (const path of [...(await trees.list(tree)).keys()].filter(
    (each) => isLibrary(each) && !changedPaths.includes(each),
  )) {
    const text = String(await trees.read(tree, path));
    await withSyntax(languageOf(path), text, (root) => {
      for (const { children } of nodesOf(root, ["binary_expression", "comparison_operator", "boolean_operator"])) {
        const { type, startIndex, endIndex, startPosition } = children[1];
        const content = () => Buffer.from(text.slice(0, startIndex) + FLIPS[type] + text.slice(endIndex));
        if (type in FLIPS)
          found.push({
            path,
            line: startPosition.row + 1,
            content,
            order: Number(!"<>".includes(type)) + sha256(commit + path + startIndex),
          });
      }
    });
  }
  return found.sort((a, b) => a.order.localeCompare(b.order)).slice(0, MAX_TRIES);
}

const treeAt = async (trees, revision) => trees.treeOf(await resolveCommit(trees.checkout, revision));

/** The fix with the first of those changes that the suite lets through, and how long that suite took. */
async function withUnnoticedChange(bench, fix, changedPaths, commit) {
  for (const { path, line, content } of await changesOfBehaviour(bench, fix, changedPaths, commit)) {
    const tree = await bench.trees.withFiles(fix, new Map([[path, content()]]));
    const suite = await runSuite(bench, tree, undefined, { bail: true });
    if (suite.complete && suite.exit_code === 0) return { tree, path, line, bareMs: suite.duration_ms };
  }
}

async function measure(app, trees, commit) {
  const [base, fix] = await Promise.all([`${commit}^`, commit].map((revision) => treeAt(trees, revision)));
  const context = {
    ...app,
    trees,
    sandbox: await openSandbox(),
    cacheFolder: join(app.home, "environments"),
    userEnv: app.env,
    options: { test_timeout_seconds: 120 },
  };
  const paths = (await trees.changes(base, fix)).map(({ path }) => path);
  const planted = await withUnnoticedChange(
    await prepareProject(context, await projectOf(context, base), base),
    fix,
    paths,
    commit,
  );
  if (!planted) return { commit, skipped: "the suite caught every change" };

  let deepSince;
  const progress = (message) => {
    if (message.startsWith("Calling the changed")) deepSince ??= performance.now();
  };
  const started = performance.now();
  const request = { patch: await trees.diff(base, planted.tree), base: `${commit}^`, proof: { deep: true } };
  const { verdict, tests, unproven = [], not_reached } = (await verify({ ...app, progress }, request)).attempt;
  if (tests.fixed.length === 0) return { commit, skipped: `${verdict}, nothing fixed` };
  const cost = (since) => Number(((performance.now() - since) / planted.bareMs).toFixed(1));
  return {
    commit,
    verdict,
    named: unproven.some(({ path, start_line }) => path === planted.path && start_line === planted.line),
    unprovenInFix: unproven.filter(({ path }) => path !== planted.path).map(placeOf),
    notReached: not_reached?.length,
    bare: planted.bareMs / 1000,
    deep: cost(deepSince),
    whole: cost(started),
  };
}

const app = await openApp({ folder });
const trees = await openTrees(app);
const rows = [];
for (const commit of commits) {
  rows.push(await measure(app, trees, commit));
  console.log(JSON.stringify(rows.at(-1)));
}
for (const each of [trees, app]) await each[Symbol.asyncDispose]();
const measured = rows.filter(({ skipped }) => !skipped);
const cost = (name) => `${median(measured.map((row) => row[name]))}×`;
console.log(`Named in ${measured.filter(({ named }) => named).length} of ${measured.length}.`);
console.log(`Median cost in bare suites: ${cost("deep")} for --deep, ${cost("whole")} with the proof before it.`);
