// Adds to real fixes one unrelated change that the suite does not catch, and sees whether --deep names it.
// Usage: deep.js CLONE COMMIT...
import { openApp } from "../dist/app/app.js";
import { verify } from "../dist/app/verify.js";
import { openWorkspace } from "../dist/app/workspace.js";
import { sha256 } from "../dist/core/hash.js";
import { placeOf } from "../dist/core/text.js";
import { runSuite } from "../dist/proof/bench.js";
import { openBench, projectOf } from "../dist/proof/benches.js";
import { nodesOf } from "../dist/proof/code/nodes.js";
import { rolesByPath } from "../dist/proof/roles.js";
import { languageOf, withSyntax } from "../dist/syntax/parse.js";
import { median } from "./support/timing.js";

const [folder, ...commits] = process.argv.slice(2);
const MAX_TRIES = 25;
const FLIPS = { "==": "!=", "===": "!==", "!=": "==", "<": "<=", ">": ">=", "&&": "||", and: "or" };

/** Each flips one operator in a source file that the fix leaves alone. The commit seeds their order. */
async function changesOfBehaviour({ trees, project }, tree, { changed_files }, commit) {
  const roleOf = rolesByPath(project);
  const isLibrary = (path) => roleOf(path) === "source" && languageOf(path) && !/^(docs|examples)\/|config/.test(path);
  const found = [];
  for (const path of [...(await trees.list(tree)).keys()].filter(
    (each) => isLibrary(each) && !changed_files.includes(each),
  )) {
    const text = String(await trees.read(tree, path));
    await withSyntax(languageOf(path), text, (root) => {
      for (const { children } of nodesOf(root, ["binary_expression", "comparison_operator", "boolean_operator"])) {
        const { type, startIndex, endIndex, startPosition } = children[1];
        const content = () => Buffer.from(text.slice(0, startIndex) + FLIPS[type] + text.slice(endIndex));
        if (type in FLIPS)
          found.push({ path, line: startPosition.row + 1, content, order: sha256(commit + path + startIndex) });
      }
    });
  }
  return found.sort((a, b) => a.order.localeCompare(b.order)).slice(0, MAX_TRIES);
}

async function measure(app, commit) {
  const { attempt } = await verify(app, { revision: commit });
  if (attempt.tests.fixed.length === 0) return { commit, skipped: `${attempt.verdict}, nothing fixed` };
  const workspace = await openWorkspace(app, (await app.store.runs.get(attempt.run_id)).run);
  try {
    const { trees, base } = workspace;
    const lab = await workspace.lab();
    const bench = await openBench(lab, await projectOf(lab, base, attempt.changed_files), base);
    const fix = await trees.apply(base, await app.store.blobs.get(attempt.patch_sha256));
    for (const { path, line, content } of await changesOfBehaviour(bench, fix, attempt, commit)) {
      const tree = await trees.withFiles(fix, new Map([[path, content()]]));
      const suite = await runSuite({ ...bench, limits: { ...bench.limits, seconds: 120 } }, tree);
      if (suite.tests.filter(({ outcome }) => outcome === "passed").length !== attempt.tests.passed_count) continue;

      let deepSince;
      const progress = (message) => {
        if (message.startsWith("Reverting")) deepSince ??= performance.now();
      };
      const started = performance.now();
      const request = { patch: await trees.diff(base, tree), base: attempt.base_commit, proof: { deep: true } };
      const { unproven = [] } = (await verify({ ...app, progress }, request)).attempt;
      const cost = (since) => Number(((performance.now() - since) / suite.duration_ms).toFixed(1));
      const [whole, deep] = [cost(started), cost(deepSince)];
      const ofFix = unproven.filter((range) => range.path !== path);
      return {
        commit,
        named: unproven.some((range) => range.path === path && range.start_line === line),
        ofFix: ofFix.map(placeOf).join(" "),
        bare: suite.duration_ms / 1000,
        deep,
        whole,
      };
    }
    return { commit, skipped: "the suite caught every change" };
  } finally {
    await workspace[Symbol.asyncDispose]();
  }
}

const app = await openApp({ folder });
const rows = [];
for (const commit of commits) {
  rows.push(await measure(app, commit));
  console.log(JSON.stringify(rows.at(-1)));
}
await app[Symbol.asyncDispose]();
const measured = rows.filter(({ skipped }) => !skipped);
const cost = (name) => `${median(measured.map((row) => row[name]))}×`;
console.log(`Named in ${measured.filter(({ named }) => named).length} of ${measured.length}.`);
console.log(`Median cost in bare suites: ${cost("deep")} for --deep, ${cost("whole")} with the proof before it.`);
