// Runs broken tests again on both sides at once, so that a busy machine bears on both alike.
import { evenSample, together } from "../core/collections.js";
import type { PairedRuns, Rerun, Suite } from "../core/evidence.js";
import { lookupIn, type TestName } from "./outcomes.js";
import { runAgain, type Trial } from "./rounds.js";
import { runSuite } from "./run-suite.js";
import { blamesPatch } from "./steadiness.js";

const FIRST_ROUNDS = 3;
/** While a test stays undecided. With all of them, a coin that the patch tosses is missed in 1 proof of 300. */
const FURTHER_ROUNDS = [5, 8, 8];
const WHOLE_SUITE_ROUNDS = 2;
const SAMPLE_SIZE = 20;

interface Chance {
  /** The patch or the tests' files use chance or the clock, so a few like results show little. */
  isUsed: boolean;
  isAdded: boolean;
}

const agrees = (paired: PairedRuns) => paired.failed_on_base === 0 && paired.failed_on_patch === paired.rounds;
const differsAlone = (paired: PairedRuns) => paired.failed_on_patch === 0 || paired.failed_on_base === paired.rounds;

async function pairedReruns(base: Trial, patch: Trial, chance: Chance): Promise<Rerun[]> {
  const none = { rounds: 0, failed_on_base: 0, failed_on_patch: 0, adds_chance: chance.isAdded };
  const onBase = new Set(base.tests.map(({ id }) => id));
  const original = lookupIn(base.first);
  const counts = new Map<string, PairedRuns>();
  const countOf = ({ id }: TestName) => counts.get(id) ?? none;
  const withRuns = (earlier: (test: TestName) => PairedRuns, [ofBase, ofPatch]: [Suite[], Suite[]]) => {
    const [inBase, inPatch] = [ofBase.map(lookupIn), ofPatch.map(lookupIn)];
    return (test: TestName): PairedRuns => {
      const sum = earlier(test);
      const differing = onBase.has(test.id)
        ? inBase.filter((each) => each(test).outcome !== original(test).outcome)
        : [];
      return {
        ...sum,
        rounds: sum.rounds + inPatch.length,
        failed_on_base: sum.failed_on_base + differing.length,
        failed_on_patch: sum.failed_on_patch + inPatch.filter((each) => each(test).outcome === "failed").length,
      };
    };
  };
  const runAlone = async (tests: readonly TestName[], rounds: number) => {
    const known = tests.filter(({ id }) => onBase.has(id));
    const sum = withRuns(countOf, await together([runAgain(base, known, rounds), runAgain(patch, tests, rounds)]));
    for (const test of tests) counts.set(test.id, sum(test));
  };

  await runAlone(patch.tests, FIRST_ROUNDS);
  // A test that always does otherwise alone may depend on those before it, so whole suites decide.
  const dependent = patch.tests.filter((test) => differsAlone(countOf(test)));
  const whole = ({ prepared, tree }: Trial) => runSuite(prepared, tree);
  const pairs = await together(
    Array.from({ length: dependent.length > 0 ? WHOLE_SUITE_ROUNDS : 0 }, () => together([whole(base), whole(patch)])),
  );
  const inCompany = withRuns(() => none, [pairs.map(([ofBase]) => ofBase), pairs.map(([, ofPatch]) => ofPatch)]);
  const settled = new Set(dependent.filter((test) => agrees(inCompany(test))));
  for (const test of settled) counts.set(test.id, inCompany(test));

  const isOpen = (test: TestName, isFirstLook: boolean) => {
    const paired = countOf(test);
    if (settled.has(test)) return false;
    if (agrees(paired)) return isFirstLook && chance.isUsed;
    return (
      onBase.has(test.id) && !blamesPatch(paired) && (isFirstLook || paired.failed_on_patch > paired.failed_on_base)
    );
  };
  for (const [index, rounds] of FURTHER_ROUNDS.entries())
    await runAlone(
      patch.tests.filter((test) => isOpen(test, index === 0)),
      rounds,
    );
  return patch.tests.map((test) => {
    const paired = countOf(test);
    return {
      id: test.id,
      steady_on_base: paired.failed_on_base === 0,
      steady_on_patch: paired.failed_on_patch === paired.rounds,
      ...(onBase.has(test.id) && { paired }),
    };
  });
}

/** Of many tests, a sample runs first. If none of it wavers, the verdict is settled and the rest are not run again. */
export async function sampledReruns(base: Trial, patch: Trial, chance: Chance): Promise<Rerun[]> {
  const sample = new Set(evenSample(patch.tests, SAMPLE_SIZE).map(({ id }) => id));
  const rerunWhere = (isInSample: boolean) => {
    const only = (trial: Trial) => ({ ...trial, tests: trial.tests.filter(({ id }) => sample.has(id) === isInSample) });
    return pairedReruns(only(base), only(patch), chance);
  };
  const first = await rerunWhere(true);
  const isSettled = first.every(({ steady_on_base, steady_on_patch }) => steady_on_base && steady_on_patch);
  return isSettled ? first : [...first, ...(await rerunWhere(false))];
}
