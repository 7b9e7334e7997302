// Looks for the smallest calls on which the two sides disagree.
import { groupBy, together } from "../../../core/collections.js";
import { DIFFERENCE_KINDS } from "../../../core/deep-findings.js";
import type { BehaviourRules } from "../../../project/behaviour.js";
import type { Call } from "../../../project/values.js";
import { boundaryCalls } from "./boundaries.js";
import { Corpus } from "./corpus.js";
import { type Disagreement, disagreementOf, obstacleIn, signatureOf } from "./disagreement.js";
import type { Evaluate, Program } from "./evaluate.js";
import { programOf, textOf } from "./programs.js";
import { simplerCalls } from "./shrink.js";
import type { ChangedFunction } from "./targets.js";
import { varying } from "./vary.js";

/** How many varied calls each round shares among the functions that have shown no difference yet. */
const ROUNDS = [600, 1200, 1800, 2400, 3000];
const LEAST_ROUND = 60;
const MOST_PER_FUNCTION = 3;
const MOST_FINDINGS = 20;
const SHRINK_ROUNDS = 6;
const SHRINK_CANDIDATES = 120;
const SHRINK_SECONDS = 1;

/** A changed function, and what calling it has shown so far. */
export interface Subject extends ChangedFunction {
  seeds: Call[];
  isUsual(call: Call): boolean;
  /** The inputs that both sides answered, and that at least one took. */
  calls: number;
  /** The probes of the changed statements in its own code, and how many of the calls came to one. */
  ownPlaces: ReadonlySet<number>;
  reaching: number;
}

interface Trial {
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

export interface Goal {
  subjects: readonly Subject[];
  /** The probes of the statements that the patch changes. */
  changedPlaces: ReadonlySet<number>;
  seconds: number;
}

const bySize = (a: Trial, b: Trial) => a.size - b.size;

function trialOf(rules: BehaviourRules, subject: Subject, call: Call): Trial {
  const program = programOf(rules, call);
  return { subject, call, program, size: textOf(program).length };
}

async function answered<T extends Trial>({ before, after }: Evaluators, trials: readonly T[], seconds: number) {
  const batch = { programs: trials.map(({ program }) => program), seconds };
  const [old, next] = await together([before(batch), after(batch)]);
  return trials.flatMap((trial, index) => {
    const [[was], [now]] = [old[index] ?? [], next[index] ?? []];
    return was && now ? [{ trial, was, now, disagreement: disagreementOf(was, now) }] : [];
  });
}

/** The lists in turn, each by its weight, so that none goes without when time runs out. */
function interleaved<T>(lists: readonly T[][], weights: readonly number[] = []): T[] {
  return lists
    .flatMap((list, at) => list.map((item, index) => ({ item, turn: index / (weights[at] ?? 1) })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);
}

/** They add up to 1. The edited functions get at least half, however many others use them. */
export function sharesOf(subjects: readonly Pick<Subject, "isEdited">[]): number[] {
  const edited = subjects.filter(({ isEdited }) => isEdited).length;
  const weights = subjects.map(({ isEdited }) => (isEdited ? Math.max(1, (subjects.length - edited) / edited) : 1));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** One function's part of the search. */
function explorationOf(rules: BehaviourRules, subject: Subject, changedPlaces: ReadonlySet<number>) {
  const [corpus, tried, vary] = [new Corpus(), new Set<string>(), varying(rules, subject.seeds, subject.hints)];
  const fixed = [() => subject.seeds, () => boundaryCalls(rules, subject.seeds)];
  const isNew = ({ program }: Trial) => tried.size < tried.add(textOf(program)).size;
  return {
    subject,
    corpus,
    nextTrials(count: number, round: number): Trial[] {
      const origins = {
        atChange: corpus.visitorsAt((place) => changedPlaces.has(place)),
        anywhere: corpus.visitorsAt(() => true),
      };
      const calls = [...(fixed[round]?.() ?? []), ...vary(origins, count, round)];
      return calls.map((call) => trialOf(rules, subject, call)).filter(isNew);
    },
  };
}

/** Counts each subject's calls, and notes what stood in the way of those that have none. */
async function explore(evaluators: Evaluators, { subjects, changedPlaces, seconds }: Goal): Promise<Finding[]> {
  const [findings, unusual]: [Finding[], Finding[]] = [[], []];
  let open = subjects
    .filter(({ seeds }) => seeds.length > 0)
    .map((subject) => explorationOf(evaluators.rules, subject, changedPlaces));
  let room = Number.POSITIVE_INFINITY;
  for (const [round, most] of ROUNDS.entries()) {
    if (open.length === 0) break;
    const [count, shares] = [Math.min(most, room), sharesOf(open.map(({ subject }) => subject))];
    const lists = open.map((each, index) => each.nextTrials(Math.ceil(count * (shares[index] ?? 0)), round));
    const trials = interleaved(lists, shares);
    const answers = await answered(evaluators, trials, seconds / ROUNDS.length);
    // Making calls takes time too, and is wasted on those that slow code leaves no time for.
    if (answers.length < trials.length / 2) room = Math.max(LEAST_ROUND, 2 * answers.length);
    for (const { trial, was, now, disagreement } of answers) {
      const [{ subject }, { places = [] }] = [trial, now];
      const obstacle = was.unavailable ?? (obstacleIn(was) && obstacleIn(now));
      if (obstacle) subject.obstacle ??= obstacle;
      else subject.calls++;
      if (!obstacle && places.some((place) => subject.ownPlaces.has(place))) subject.reaching++;
      const isUsual = subject.isUsual(trial.call);
      if (!obstacle && isUsual) open.find((each) => each.subject === subject)?.corpus.add(trial, places);
      if (!disagreement) continue;
      // Code may stumble over a kind of value that nobody passes to it.
      if (isUsual) findings.push({ ...trial, ...disagreement });
      else if (!disagreement.after.isAccidental) unusual.push({ ...trial, ...disagreement });
    }
    open = open.filter(({ subject }) => subject.calls > 0 && !findings.some((each) => each.subject === subject));
  }
  return [...findings, ...unusual.filter(({ subject }) => open.some((each) => each.subject === subject))];
}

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
    const better = new Map<number, Finding>();
    for (const { trial, disagreement } of await answered(evaluators, interleaved(candidates), SHRINK_SECONDS)) {
      const known = smallest[trial.slot];
      if (disagreement && known && trial.size < known.size && signatureOf(disagreement) === signatureOf(known)) {
        smallest[trial.slot] = { ...trial, ...disagreement };
        better.set(trial.slot, { ...trial, ...disagreement });
      }
    }
    open = [...better];
  }
  return smallest;
}

export async function search(evaluators: Evaluators, goal: Goal) {
  return shrunk(evaluators, representatives(await explore(evaluators, goal)));
}
