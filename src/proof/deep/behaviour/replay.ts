// A difference is shown only if the very code that is shown gives it again, every time, in fresh copies.
import { together } from "../../../core/collections.js";
import type { Behaviour, Difference } from "../../../core/deep-findings.js";
import { type Answer, RESULT, type View } from "./evaluate.js";
import { programOfView } from "./programs.js";
import type { Evaluators, Finding } from "./trials.js";

const REPEATS = 4;
const SEEDS = [1, 2];
const SECONDS = 15;

export interface Replayed extends Finding {
  /** Undefined if a side did not do the same again. */
  shown?: Pick<Difference, "imports" | "setup" | "expression" | "before" | "after">;
  /** One side's replays differ from each other. */
  wavers: boolean;
}

const behaviourOf = ({ returns, raises, message }: View = {}): Behaviour =>
  raises === undefined ? { returns } : { raises, message };

export async function replay({ rules, before, after }: Evaluators, findings: readonly Finding[]): Promise<Replayed[]> {
  const programs = findings.map(({ call, view }) => programOfView(rules, call, view));
  const runs: { side: "before" | "after"; answers: Answer[][] }[] = [];
  for (const seed of SEEDS) {
    const batch = { programs, seconds: SECONDS, repeats: REPEATS, seed };
    const [old, next] = await together([before(batch), after(batch)]);
    runs.push({ side: "before", answers: old }, { side: "after", answers: next });
  }
  return findings.map((finding, index) => {
    const { imports = [], setup = [], expression = "" } = programs[index] ?? {};
    const replays = (wanted: string) =>
      runs
        .flatMap(({ side, answers }) => (side === wanted ? (answers[index] ?? []) : []))
        .map(({ views }) => JSON.stringify(behaviourOf(views[RESULT])));
    const expected = { before: behaviourOf(finding.before), after: behaviourOf(finding.after) };
    const sides = Object.entries(expected);
    const wavers = sides.some(([side]) => new Set(replays(side)).size > 1);
    // What only the search saw came from the state that its earlier calls left.
    const isConfirmed = sides.every(
      ([side, was]) => replays(side).filter((each) => each === JSON.stringify(was)).length === REPEATS * SEEDS.length,
    );
    return { ...finding, wavers, shown: isConfirmed ? { imports, setup, expression, ...expected } : undefined };
  });
}
