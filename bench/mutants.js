// On real commits: whether each mutant that --deep lists does survive the whole suite, and what all of --deep costs.
// Usage: mutants.js CLONE COMMIT...
import { openApp } from "../dist/app/app.js";
import { verify } from "../dist/app/proofs/verify.js";
import { openTrees, proofContextOf } from "../dist/app/runs/workspace.js";
import { describeMutant } from "../dist/core/deep-findings.js";
import { mutantsOf } from "../dist/proof/deep/mutants.js";
import { lookupIn } from "../dist/proof/outcomes.js";
import { prepareBase } from "../dist/proof/prepare.js";
import { runBaseline } from "../dist/proof/prove.js";
import { runSuite } from "../dist/proof/run-suite.js";
import { median } from "./support/timing.js";

const [folder, ...commits] = process.argv.slice(2);

/** The proof is warm: the baseline has run before the clock starts. */
async function measure(app, trees, commit) {
  const [base, patched] = await Promise.all([`${commit}^`, commit].map((revision) => trees.treeOf(revision)));
  trees.setBase((await trees.gitText(["rev-parse", `${commit}^`])).trim());
  const context = await proofContextOf(app, trees, { base: { commit: `${commit}^` }, proof: {} });
  await runBaseline(context, base, { needsMap: true });
  const prepared = await prepareBase(context, base);
  const bare = await runSuite(prepared, patched);
  const started = performance.now();
  const request = { patch: await trees.diff(base, patched), base: `${commit}^`, proof: { deep: true, fresh: true } };
  const { verdict, mutants, surviving_mutants = [] } = (await verify(app, request)).attempt;
  const cost = Number(((performance.now() - started) / bare.duration_ms).toFixed(1));
  const killed = [];
  for (const survivor of surviving_mutants) {
    const { path, line, original, replacement } = survivor;
    const all = await mutantsOf(path, String(await trees.read(patched, path)), [line]);
    const { content } = all.find((each) => each.original === original && each.replacement === replacement);
    const now = lookupIn(await runSuite(prepared, await trees.withFiles(patched, new Map([[path, content()]]))));
    if (bare.tests.some((test) => test.outcome === "passed" && now(test).outcome !== "passed")) killed.push(survivor);
  }
  const survivors = surviving_mutants.map((each) => describeMutant(each));
  return { commit, verdict, bare: bare.duration_ms / 1000, cost, ...mutants, survivors, killed };
}

const app = await openApp({ folder });
const rows = [];
for (const commit of commits) {
  const trees = await openTrees(app);
  rows.push(await measure(app, trees, commit));
  console.log(JSON.stringify(rows.at(-1)));
  await trees[Symbol.asyncDispose]();
}
await app[Symbol.asyncDispose]();
const count = (name) => rows.flatMap((row) => row[name]).length;
console.log(`The whole suite kills ${count("killed")} of ${count("survivors")} listed survivors.`);
console.log(`Median cost with the proof: ${median(rows.map(({ cost }) => cost))}× the bare suite.`);
