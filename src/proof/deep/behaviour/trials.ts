// Calls of changed functions, put to both sides.
import { groupBy, together } from "../../../core/collections.js";
import type { BehaviourRules } from "../../../project/behaviour.js";
import type { Call } from "../../../project/values.js";
import { type Disagreement, disagreementOf, signatureOf } from "./disagreement.js";
import type { Evaluate, Program } from "./evaluate.js";
import { programOf, textOf } from "./programs.js";
import type { ChangedFunction } from "./targets.js";

const MOST_ASKED_AGAIN = 300;
const AGAIN_SECONDS = 0.5;

/** A changed function, and what calling it has shown so far. */
export interface Subject extends ChangedFunction {
  seeds: Call[];
  isUsual(call: Call): boolean;
  /** Nothing shows what kinds of value it takes. */
  isGuessed: boolean;
  /** The inputs that both sides answered, and that at least one took. */
  calls: number;
  /** The probes of the changed statements in its own code, and how many of the calls came to one. */
  ownPlaces: ReadonlySet<number>;
  reaching: number;
}

export interface Trial {
  subject: Subject;
  call: Call;
  program: Program;
  size: number;
}

export interface Finding extends Trial, Disagreement {}

export interface Evaluators {
  rules: BehaviourRules;
  before: Evaluate;
  after: Evaluate;
}

export const bySize = (a: Trial, b: Trial) => a.size - b.size;

export function trialOf(rules: BehaviourRules, subject: Subject, call: Call): Trial {
  const program = programOf(rules, call);
  return { subject, call, program, size: textOf(program).length };
}

export async function answered<T extends Trial>({ before, after }: Evaluators, trials: readonly T[], seconds: number) {
  const batch = { programs: trials.map(({ program }) => program), seconds };
  const [old, next] = await together([before(batch), after(batch)]);
  return trials.flatMap((trial, index) => {
    const [[was], [now]] = [old[index] ?? [], next[index] ?? []];
    return was && now ? [{ trial, was, now, disagreement: disagreementOf(was, now) }] : [];
  });
}

/** The lists in turn, each by its weight, so that none goes without when time runs out. */
export function interleaved<T>(lists: readonly T[][], weights: readonly number[] = []): T[] {
  return lists
    .flatMap((list, at) => list.map((item, index) => ({ item, turn: index / (weights[at] ?? 1) })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);
}

/** Each function's smallest findings, and which of them come out the same a second time. */
export async function askedAgain<T extends Finding>(evaluators: Evaluators, findings: readonly T[]) {
  const lists = [...groupBy(findings.toSorted(bySize), ({ subject }) => subject).values()].map((own) =>
    interleaved([...groupBy(own, signatureOf).values()]).slice(0, MOST_ASKED_AGAIN),
  );
  const answers = await answered(evaluators, interleaved(lists), AGAIN_SECONDS);
  const wordsOf = (each?: Disagreement) => JSON.stringify([each?.view, each?.before, each?.after]);
  const wavering = answers.filter(({ trial, disagreement }) => wordsOf(trial) !== wordsOf(disagreement));
  const unsteady = wavering.map(({ trial }) => trial);
  return { steady: lists.flat().filter((each) => !unsteady.includes(each)), unsteady };
}
