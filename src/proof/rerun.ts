// Finds which fixed, broken and rewritten tests waver.
import { groupBy, together } from "../core/collections.js";
import type { Evidence, Suite, Suites } from "../core/evidence.js";
import { decode } from "../core/text.js";
import { addsChance, usesChance } from "./code/chance.js";
import type { Compared } from "./compare.js";
import type { Patch } from "./inspection.js";
import { lookupIn, selectionOf, type TestName } from "./outcomes.js";
import { sampledReruns } from "./paired-reruns.js";
import type { PreparedProjects } from "./prepare.js";
import { guardedRound, ROUNDS, type Rounds, runAgain, type Trial } from "./rounds.js";
import { runSuite } from "./run-suite.js";

/** Where one test wavers, or the code uses chance. Without them, a tossed coin looks fixed in about 1 proof of 40. */
const FURTHER_ROUNDS = 5;

type Reruns = Pick<Evidence, "reruns" | "canaries">;

export interface Rerunning {
  projects: PreparedProjects;
  patch: Patch;
  suites: Suites;
  /** Rounds that ran beside the frozen suite. */
  ahead?: Rounds;
}

export async function rerun(rerunning: Rerunning, compared: readonly Compared[]): Promise<Reruns> {
  // Failing to load is not a matter of chance.
  const doubted = compared
    .filter(({ kind, between, failure }) => between && !(kind === "broken" && failure?.loadError))
    // Of several steps that run a test, the one in which it failed is the one to repeat.
    .map((test) => ({ ...test, step: test.failure?.step ?? test.step }));
  const groups = [...groupBy(doubted, ({ kind, between }) => `${kind} ${between}`).values()];
  const results = await together(groups.map((tests) => rerunGroup(rerunning, tests)));
  return { reruns: results.flatMap(({ reruns }) => reruns), canaries: results.flatMap(({ canaries }) => canaries) };
}

async function mayBeLuck({ trees, patched, files }: Patch, tests: readonly TestName[]): Promise<boolean> {
  const uses = async ([file, own]: [string, TestName[]]) =>
    usesChance(file, decode((await trees.read(patched, file)) ?? Buffer.alloc(0)), own);
  return (
    files.some(addsChance) || (await Promise.all([...groupBy(tests, ({ file }) => file)].map(uses))).includes(true)
  );
}

async function firstRounds(base: Trial, patch: Trial, ahead?: Rounds): Promise<Omit<Rounds, "ids">> {
  const { tests } = patch;
  if (ahead && tests.every(({ id }) => ahead.ids.has(id))) {
    const { files } = selectionOf(tests);
    return { ...ahead, canaries: ahead.canaries.filter(({ file }) => files.includes(file)) };
  }
  const [[guarded, canaries], onBase, onPatch] = await together([
    guardedRound(base, patch, tests),
    runAgain(base, base.tests, ROUNDS),
    runAgain(patch, tests, ROUNDS - 1),
  ]);
  return { onBase, onPatch: [guarded, ...onPatch], canaries };
}

async function rerunGroup(rerunning: Rerunning, tests: readonly Compared[]): Promise<Reruns> {
  const { projects, suites, ahead } = rerunning;
  const [unpatched, patch] = (tests[0]?.between ?? []).map((name) => {
    const first = suites[name];
    return first && { prepared: projects[name], tree: first.tree, first, tests };
  });
  if (!unpatched || !patch) return { reruns: [], canaries: [] };
  const inBase = lookupIn(unpatched.first);
  const base = {
    ...unpatched,
    tests: tests.filter((test) => inBase(test).outcome !== "missing" && !inBase(test).loadError),
  };
  if (tests[0]?.kind !== "fixed") {
    const chance = { isUsed: await mayBeLuck(rerunning.patch, tests), isAdded: rerunning.patch.files.some(addsChance) };
    return { reruns: await sampledReruns(base, patch, chance), canaries: [] };
  }

  const rounds = await firstRounds(base, patch, ahead);
  const [onBase, onPatch] = await together([wavering(base, rounds.onBase), wavering(patch, rounds.onPatch)]);
  if (onBase.size + onPatch.size > 0 || (await mayBeLuck(rerunning.patch, tests))) {
    const further = async (trial: Trial, known: Set<string>) => {
      const steady = trial.tests.filter(({ id }) => !known.has(id) && !onBase.has(id));
      const runs = await runAgain(trial, steady, FURTHER_ROUNDS);
      for (const id of await wavering({ ...trial, tests: steady }, runs)) known.add(id);
    };
    await together([further(base, onBase), further(patch, onPatch)]);
  }
  const reruns = tests.map(({ id }) => ({ id, steady_on_base: !onBase.has(id), steady_on_patch: !onPatch.has(id) }));
  return { reruns, canaries: rounds.canaries };
}

/** The IDs of the tests that do not always do as they first did. */
async function wavering({ prepared, tree, first, tests }: Trial, runs: readonly Suite[]): Promise<Set<string>> {
  const [original, lookups] = [lookupIn(first), runs.map(lookupIn)];
  const disagreements = (test: TestName) =>
    lookups.filter((lookup) => lookup(test).outcome !== original(test).outcome).length;
  const differsAlone = (test: TestName) => disagreements(test) === runs.length;
  // A test that always does otherwise alone may depend on those before it, so whole suites decide.
  const inCompany = await together(
    Array.from({ length: tests.some(differsAlone) ? 2 : 0 }, async () => lookupIn(await runSuite(prepared, tree))),
  );
  const wavers = (test: TestName) =>
    differsAlone(test)
      ? inCompany.some((lookup) => lookup(test).outcome !== original(test).outcome)
      : disagreements(test) > 0;
  return new Set(tests.filter(wavers).map(({ id }) => id));
}
