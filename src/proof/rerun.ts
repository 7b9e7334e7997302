// Runs fixed and broken tests again on both sides, with a canary beside the fixed ones.

import { groupBy, together, unique } from "../core/collections.js";
import type { Evidence, Suite, Suites } from "../core/evidence.js";
import { decode } from "../core/text.js";
import type { Selection } from "../runners/runner.js";
import { languageOf } from "../syntax/parse.js";
import { type Bench, runSuite } from "./bench.js";
import type { Benches } from "./benches.js";
import { runWithCanaries } from "./canaries.js";
import { addsChance, usesChance } from "./code/chance.js";
import type { Compared } from "./compare.js";
import { lookupIn } from "./outcomes.js";
import type { Patch } from "./reading.js";

/** On each side. */
const ROUNDS = { fixed: 2, broken: 3 };
/** Where one test wavers, or the code uses chance. Without them, a tossed coin looks fixed in about 1 proof of 40. */
const FURTHER_ROUNDS = 5;

/** A suite as it first ran, and where it can run again. */
interface Side {
  bench: Bench;
  first: Suite;
}

type Reruns = Pick<Evidence, "reruns" | "canaries">;

export async function rerun(
  benches: Benches,
  patch: Patch,
  suites: Suites,
  compared: readonly Compared[],
): Promise<Reruns> {
  // Failing to load is not a matter of chance.
  const doubted = compared.filter(
    ({ kind, between, failure }) => between && !(kind === "broken" && failure?.loadError),
  );
  const groups = [...groupBy(doubted, ({ kind, between }) => `${kind} ${between}`).values()];
  const results = await together(
    groups.map(async (tests) => rerunGroup(benches, suites, tests, await mayBeLuck(patch, tests))),
  );
  return { reruns: results.flatMap(({ reruns }) => reruns), canaries: results.flatMap(({ canaries }) => canaries) };
}

async function mayBeLuck({ trees, patched, files }: Patch, tests: readonly Compared[]): Promise<boolean> {
  const contents = await Promise.all(selectionOf(tests).files.map((file) => trees.read(patched, file)));
  const code = files.filter(({ path }) => languageOf(path));
  return code.some(addsChance) || contents.some((bytes) => bytes && usesChance(decode(bytes)));
}

async function rerunGroup(
  benches: Benches,
  suites: Suites,
  tests: readonly Compared[],
  isChancy: boolean,
): Promise<Reruns> {
  const isFix = tests[0]?.kind === "fixed";
  const [base, patch] = (tests[0]?.between ?? []).map(
    (name) => suites[name] && { bench: benches[name], first: suites[name] },
  );
  if (!base || !patch) return { reruns: [], canaries: [] };
  const rounds = isFix ? ROUNDS.fixed : ROUNDS.broken;
  const inBase = lookupIn(base.first);
  const ranOnBase = tests.filter((test) => inBase(test).outcome !== "missing" && !inBase(test).loadError);
  const guarded = isFix
    ? runWithCanaries([base.bench, base.first.tree], [patch.bench, patch.first.tree], selectionOf(tests))
    : undefined;
  const [onBase, onPatch] = await together([
    wavering(base, ranOnBase, rounds),
    wavering(
      patch,
      tests,
      rounds,
      guarded?.then(({ suite }) => suite),
    ),
  ]);
  if (isChancy || onBase.size + onPatch.size > 0) {
    const further = async (side: Side, all: readonly Compared[], known: Set<string>) => {
      const steady = all.filter(({ id }) => !known.has(id) && !onBase.has(id));
      for (const id of await wavering(side, steady, FURTHER_ROUNDS)) known.add(id);
    };
    await together([further(base, ranOnBase, onBase), further(patch, tests, onPatch)]);
  }
  const reruns = tests.map(({ id }) => ({ id, steady_on_base: !onBase.has(id), steady_on_patch: !onPatch.has(id) }));
  return { reruns, canaries: (await guarded)?.canaries ?? [] };
}

export function selectionOf(tests: ReadonlyArray<Pick<Compared, "id" | "file">>): Selection {
  return { files: unique(tests.map(({ file }) => file)), ids: tests.map(({ id }) => id) };
}

/** The IDs of the tests that do not always do as they first did. `started` is a round that is under way. */
async function wavering(
  { bench, first }: Side,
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
  const differsAlone = tests.filter((test) => disagreements(test) === rounds);
  // A test that always does otherwise alone may depend on those before it, so whole suites decide.
  const inCompany = await together(
    Array.from({ length: differsAlone.length > 0 ? 2 : 0 }, async () => lookupIn(await runSuite(bench, first.tree))),
  );
  const wavers = (test: Compared) =>
    disagreements(test) === rounds
      ? inCompany.some((lookup) => lookup(test).outcome !== original(test).outcome)
      : disagreements(test) > 0;
  return new Set(tests.filter(wavers).map(({ id }) => id));
}
