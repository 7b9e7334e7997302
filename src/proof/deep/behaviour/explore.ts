// Varies calls, round by round, until the two sides disagree on one.
import { groupBy } from "../../../core/collections.js";
import type { BehaviourRules } from "../../../project/behaviour.js";
import { boundaryCalls } from "./boundaries.js";
import { Corpus } from "./corpus.js";
import { obstacleIn } from "./disagreement.js";
import type { Answer } from "./evaluate.js";
import { textOf } from "./programs.js";
import {
  answered,
  askedAgain,
  type Evaluators,
  type Finding,
  interleaved,
  type Subject,
  type Trial,
  trialOf,
} from "./trials.js";
import { varying } from "./vary.js";

/** How many varied calls each round shares among the functions that have shown no difference yet. */
const ROUNDS = [600, 1200, 1800, 2400, 3000];
const LEAST_ROUND = 60;

export interface Goal {
  subjects: readonly Subject[];
  /** The probes of the statements that the patch changes. */
  changedPlaces: ReadonlySet<number>;
  seconds: number;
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
    note(trial: Trial, was: Answer, now: Answer): void {
      const obstacle = was.unavailable ?? (obstacleIn(was) && obstacleIn(now));
      if (obstacle) {
        subject.obstacle ??= obstacle;
        return;
      }
      const { places = [] } = now;
      subject.calls++;
      if (places.some((place) => subject.ownPlaces.has(place))) subject.reaching++;
      if (subject.isUsual(trial.call)) corpus.add(trial, places);
    },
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

/** Whether a reviewer would want to know. Code may stumble over a kind of value that nobody passes to it. */
function isTelling({ subject, call, before, after }: Finding): boolean {
  if (subject.isGuessed) return !before.isAccidental && !after.isAccidental;
  return subject.isUsual(call) || !after.isAccidental;
}

/** Counts each subject's calls, and notes what stood in the way of those that have none. */
export async function explore(evaluators: Evaluators, { subjects, changedPlaces, seconds }: Goal): Promise<Finding[]> {
  const [findings, unusual, unsteady]: [Finding[], Finding[], Finding[]] = [[], [], []];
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
    for (const { trial, was, now } of answers)
      open.find(({ subject }) => subject === trial.subject)?.note(trial, was, now);
    const found = answers.flatMap(({ trial, disagreement }) => (disagreement ? [{ ...trial, ...disagreement }] : []));
    const byUsualness = groupBy(found.filter(isTelling), ({ subject, call }) => subject.isUsual(call));
    unusual.push(...(byUsualness.get(false) ?? []));
    // A call that differs from itself must not end the search for one that does not.
    const again = await askedAgain(evaluators, byUsualness.get(true) ?? []);
    findings.push(...again.steady);
    unsteady.push(...again.unsteady);
    open = open.filter(({ subject }) => subject.calls > 0 && !findings.some((each) => each.subject === subject));
  }
  const isOpen = ({ subject }: Finding) => open.some((each) => each.subject === subject);
  return [...findings, ...unusual.filter(isOpen), ...unsteady.filter(isOpen)];
}
