// Runs fixed and broken tests again on both sides, with a canary beside the fixed ones.
import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { groupBy, together, unique } from "../core/collections.js";
import type { Canary, Evidence, Rerun, Suite, SuiteName, Suites } from "../core/evidence.js";
import type { Selection } from "../runners/runner.js";
import { type Bench, runSuite } from "./bench.js";
import type { Compared } from "./compare.js";
import { lookupIn } from "./outcomes.js";
import { inProject } from "./roles.js";

/** A test that passes half the time looks steady through this many more runs once in 16 times. */
const ROUNDS_FOR_FIXED = 2;
const ROUNDS_FOR_BROKEN = 3;
/** Before the patch is blamed for a test that wavers, the base gets this many chances to waver too. */
const ROUNDS_FOR_BLAME = 6;

export async function rerun(
  bench: Bench,
  suites: Suites,
  compared: readonly Compared[],
): Promise<Omit<Evidence, "suites">> {
  // Failing to load is not a matter of chance.
  const doubted = compared.filter(
    ({ kind, between, failure }) => between && !(kind === "broken" && failure?.loadError),
  );
  const groups = [...groupBy(doubted, ({ kind, between }) => `${kind} ${between}`).values()];
  const results = await together(groups.map((tests) => rerunGroup(bench, suites, tests)));
  return { reruns: results.flatMap(({ reruns }) => reruns), canaries: results.flatMap(({ canaries }) => canaries) };
}

async function rerunGroup(bench: Bench, suites: Suites, tests: readonly Compared[]): Promise<Omit<Evidence, "suites">> {
  const isFix = tests[0]?.kind === "fixed";
  const [base, patch] = (tests[0]?.between ?? []).map((name: SuiteName) => suites[name]);
  if (!base || !patch) return { reruns: [], canaries: [] };
  const rounds = isFix ? ROUNDS_FOR_FIXED : ROUNDS_FOR_BROKEN;
  const onBase = lookupIn(base);
  const ranOnBase = tests.filter((test) => onBase(test).outcome !== "missing" && !onBase(test).loadError);
  const guarded = isFix ? runWithCanaries(bench, patch, tests) : undefined;
  const [waversOnBase, waversOnPatch] = await together([
    wavering(bench, base, ranOnBase, rounds),
    wavering(
      bench,
      patch,
      tests,
      rounds,
      guarded?.then(({ suite }) => suite),
    ),
  ]);
  const blamed = isFix ? [] : ranOnBase.filter(({ id }) => waversOnPatch.has(id) && !waversOnBase.has(id));
  for (const id of await wavering(bench, base, blamed, ROUNDS_FOR_BLAME)) waversOnBase.add(id);
  const reruns = tests.map(
    ({ id }): Rerun => ({ id, steady_on_base: !waversOnBase.has(id), steady_on_patch: !waversOnPatch.has(id) }),
  );
  return { reruns, canaries: (await guarded)?.canaries ?? [] };
}

function selectionOf(tests: readonly Compared[]): Selection {
  return { files: unique(tests.map(({ file }) => file)), ids: tests.map(({ id }) => id) };
}

/** The IDs of the tests that do not always do as they did in `first`. `started` is a round that is under way. */
async function wavering(
  bench: Bench,
  first: Suite,
  tests: readonly Compared[],
  rounds: number,
  started?: Promise<Suite | undefined>,
): Promise<Set<string>> {
  if (tests.length === 0) return new Set();
  const again = () => runSuite(bench, first.tree, selectionOf(tests));
  const runs = await together([
    started?.then((suite) => suite ?? again()) ?? again(),
    ...Array.from({ length: rounds - 1 }, again),
  ]);
  const [original, lookups] = [lookupIn(first), runs.map(lookupIn)];
  const disagreements = (test: Compared) =>
    lookups.filter((lookup) => lookup(test).outcome !== original(test).outcome).length;
  // A test that always does otherwise alone may depend on those before it, so the whole suite decides.
  const inCompany = tests.some((test) => disagreements(test) === rounds)
    ? lookupIn(await runSuite(bench, first.tree))
    : original;
  const wavers = (test: Compared) =>
    disagreements(test) === rounds ? inCompany(test).outcome !== original(test).outcome : disagreements(test) > 0;
  return new Set(tests.filter(wavers).map(({ id }) => id));
}

async function runWithCanaries(
  bench: Bench,
  patch: Suite,
  tests: readonly Compared[],
): Promise<{ suite?: Suite; canaries: Canary[] }> {
  const { trees, project } = bench;
  // Letters only, and no fixed part that patched code could look for.
  const canary = [...randomBytes(12)].map((byte) => String.fromCharCode(97 + (byte % 26))).join("");
  const selection = { ...selectionOf(tests), canary };
  const planted = new Map<string, Buffer>();
  for (const file of selection.files) {
    const bytes = await trees.read(patch.tree, file);
    const encoding = bytes && isUtf8(bytes) ? "utf8" : "latin1";
    const text =
      bytes && (await project.runner.plantCanary(inProject(project, file) ?? file, bytes.toString(encoding), canary));
    if (text) planted.set(file, Buffer.from(text, encoding));
  }
  const suite =
    planted.size > 0 ? await runSuite(bench, await trees.withFiles(patch.tree, planted), selection) : undefined;
  const seen = groupBy(suite?.tests.filter(({ id }) => id.includes(canary)) ?? [], ({ file }) => file);
  const canaries = selection.files.flatMap(
    (file): Canary[] => seen.get(file)?.map(({ outcome }) => ({ file, outcome })) ?? [{ file, outcome: "missing" }],
  );
  // A canary that keeps its file from loading says nothing about the other tests.
  return { suite: suite?.complete && suite.load_errors.length === 0 ? suite : undefined, canaries };
}
