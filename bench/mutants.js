// On real commits: whether each mutant that --deep lists does survive the whole suite, and what all of --deep costs.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { verify } from "../dist/app/proofs/verify.js";
import { describeMutant } from "../dist/core/deep-findings.js";
import { mutantsOf } from "../dist/proof/deep/mutants.js";
import { revertsOf } from "../dist/proof/deep/reverts.js";
import { lookupIn } from "../dist/proof/outcomes.js";
import { prepareBase } from "../dist/proof/prepare.js";
import { runBaseline } from "../dist/proof/prove.js";
import { runSuite } from "../dist/proof/run-suite.js";
import { unstableIdsIn, withStableIds } from "../dist/proof/stable-ids.js";
import { runMutmut } from "./mutants/mutmut.js";
import { openHistory } from "./support/commits.js";
import { median } from "./support/timing.js";

const USAGE = `Usage: npm run bench -- mutants CLONE [--base REV] [--count N] [--mutmut N]

  --base REV  what the later commits are applied to, each by itself (default HEAD~100)
  --count N   how many of them, of those whose changed lines have mutants (default 10)
  --mutmut N  also run mutmut on the first N of them`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    base: { type: "string", default: "HEAD~100" },
    count: { type: "string", default: "10" },
    mutmut: { type: "string", default: "0" },
  },
});
if (positionals.length !== 1) {
  console.error(USAGE);
  process.exit(64);
}

const [folder, scratch] = [resolve(positionals[0]), mkdtempSync(join(tmpdir(), "repopilot-mutants-"))];
const app = await openApp({ folder, db: join(scratch, "store.db") });
const { base, tree, context, patches } = await openHistory(app, folder, values.base);
const { trees } = context;
const prepared = await prepareBase(context, tree);
// The proofs are warm: the baseline has run before the clock starts.
await runBaseline(context, tree, { needsMap: true });
const bare = await runSuite(prepared, tree);
const failing = bare.tests.filter(({ outcome }) => outcome === "failed");
console.log(`${bare.tests.length} tests in ${(bare.duration_ms / 1000).toFixed(0)} s`);

/** The tests of `whole`, the patch's own suite, that no longer pass with a listed survivor. */
async function killersOf(patched, whole, { path, line, original, replacement }) {
  const all = await mutantsOf(path, String(await trees.read(patched, path)), [line]);
  const { content } = all.find((each) => each.original === original && each.replacement === replacement);
  const mutated = await runSuite(prepared, await trees.withFiles(patched, new Map([[path, content()]])));
  // An ID that holds the time is not a test that went missing.
  const unstableIds = unstableIdsIn(whole, mutated);
  const [before, after] = [whole, mutated].map((suite) => withStableIds(suite, unstableIds));
  const now = lookupIn(after);
  return before.tests.filter((test) => test.outcome === "passed" && now(test).outcome !== "passed").map(({ id }) => id);
}

async function hasMutants({ files }) {
  for (const file of files)
    for (const { codeLines } of await revertsOf(trees, file))
      if ((await mutantsOf(file.path, String(file.newBytes), codeLines)).length > 0) return true;
  return false;
}

const rows = [];
for await (const subject of patches) {
  const { commit, patch } = subject;
  if (!(await hasMutants(patch))) continue;
  const request = { patch: await trees.diff(tree, patch.patched), base, proof: { deep: true } };
  const started = performance.now();
  const { verdict, mutants, surviving_mutants, not_reached, comparisons } = (await verify(app, request)).attempt;
  const cost = Number(((performance.now() - started) / bare.duration_ms).toFixed(2));
  // It depends on a commit that the base lacks.
  if (!mutants) continue;
  const whole = surviving_mutants.length > 0 && (await runSuite(prepared, patch.patched));
  const survivors = await Promise.all(
    surviving_mutants.map(async (each) => ({
      mutant: describeMutant(each),
      killers: await killersOf(patch.patched, whole, each),
    })),
  );
  const isWhole = not_reached.length === 0 && comparisons !== undefined;
  const row = { commit: commit.slice(0, 8), verdict, cost, isWhole, ...mutants, survivors };
  if (mutants.total > 0 && rows.filter(({ mutmut }) => mutmut).length < Number(values.mutmut)) {
    const { seconds, survivors } = await runMutmut(prepared, subject, failing, scratch);
    row.mutmut = { cost: Number(((seconds * 1000) / bare.duration_ms).toFixed(2)), survivors };
  }
  console.log(JSON.stringify(row));
  if (rows.push(row) === Number(values.count)) break;
}
for (const each of [trees, app]) await each[Symbol.asyncDispose]();
rmSync(scratch, { recursive: true });
const listed = rows.flatMap(({ survivors }) => survivors);
const killed = listed.filter(({ killers }) => killers.length > 0);
console.log(`The whole suite kills ${killed.length} of ${listed.length} listed survivors.`);
console.log(`Median cost with the proof: ${median(rows.map(({ cost }) => cost))}× the bare suite.`);
