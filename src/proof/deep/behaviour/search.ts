// Looks for the smallest calls on which the two sides disagree.
import { groupBy } from "../../../core/collections.js";
import { DIFFERENCE_KINDS } from "../../../core/deep-findings.js";
import { signatureOf } from "./disagreement.js";
import { explore, type Goal } from "./explore.js";
import { simplerCalls } from "./shrink.js";
import { answered, askedAgain, bySize, type Evaluators, type Finding, interleaved, trialOf } from "./trials.js";

const MOST_PER_FUNCTION = 3;
const MOST_FINDINGS = 20;
const SHRINK_ROUNDS = 6;
const SHRINK_CANDIDATES = 120;
const SHRINK_SECONDS = 1;

/** The smallest of each signature, the gravest first. */
function representatives(findings: readonly Finding[]): Finding[] {
  const gravity = ({ kind }: Finding) => DIFFERENCE_KINDS.indexOf(kind);
  const perSubject = [...groupBy(findings.toSorted(bySize), ({ subject }) => subject).values()].map((own) =>
    [...groupBy(own, signatureOf).values()]
      .flatMap((alike) => alike.slice(0, 1))
      .sort((a, b) => gravity(a) - gravity(b))
      .slice(0, MOST_PER_FUNCTION),
  );
  return interleaved(perSubject)
    .slice(0, MOST_FINDINGS)
    .sort((a, b) => gravity(a) - gravity(b));
}

async function shrunk(evaluators: Evaluators, findings: readonly Finding[]): Promise<Finding[]> {
  const smallest = [...findings];
  let open = [...findings.entries()];
  for (let round = 0; round < SHRINK_ROUNDS && open.length > 0; round++) {
    const candidates = open.map(([slot, { subject, call, size }]) =>
      simplerCalls(call)
        .map((each) => ({ ...trialOf(evaluators.rules, subject, each), slot }))
        .filter((trial) => trial.size < size)
        .sort(bySize)
        .slice(0, SHRINK_CANDIDATES),
    );
    const answers = await answered(evaluators, interleaved(candidates), SHRINK_SECONDS);
    const alike = answers.flatMap(({ trial, disagreement }) => {
      const known = smallest[trial.slot];
      return disagreement && known && signatureOf(disagreement) === signatureOf(known)
        ? [{ ...trial, ...disagreement }]
        : [];
    });
    const { steady } = await askedAgain(evaluators, alike);
    // The smallest of each slot comes last, and so stays.
    const better = new Map(steady.toSorted((a, b) => bySize(b, a)).map((each) => [each.slot, each]));
    for (const [slot, each] of better) smallest[slot] = each;
    open = [...better];
  }
  return smallest;
}

export async function search(evaluators: Evaluators, goal: Goal) {
  return shrunk(evaluators, representatives(await explore(evaluators, goal)));
}
