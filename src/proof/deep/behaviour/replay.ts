// A difference is shown only if the very code that is shown gives it again, every time, in fresh copies.
import type { Behaviour, Difference } from "../../../core/deep-findings.js";
import { type Answer, RESULT, type View } from "./evaluate.js";
import { programOfView } from "./programs.js";
import type { Evaluators, Finding } from "./search.js";

const REPEATS = 4;
const SECONDS = 15;

export interface Replayed extends Finding {
  /** Undefined if a side did not do the same again. */
  shown?: Pick<Difference, "imports" | "setup" | "expression" | "before" | "after">;
  /** A side answered, and otherwise than before. */
  wavers: boolean;
}

const behaviourOf = ({ returns, raises, message }: View = {}): Behaviour =>
  raises === undefined ? { returns } : { raises, message };

export async function replay({ rules, before, after }: Evaluators, findings: readonly Finding[]): Promise<Replayed[]> {
  const programs = findings.map(({ call, view }) => programOfView(rules, call, view));
  const runs: { side: "before" | "after"; answers: Answer[][] }[] = [];
  // In turns, so that a clock which ticks between the sides also ticks between two runs of one.
  for (const seed of [1, 2]) {
    const batch = { programs, seconds: SECONDS, repeats: REPEATS, seed };
    runs.push({ side: "before", answers: await before(batch) }, { side: "after", answers: await after(batch) });
  }
  return findings.map((finding, index) => {
    const { imports = [], setup = [], expression = "" } = programs[index] ?? {};
    const expected = { before: behaviourOf(finding.before), after: behaviourOf(finding.after) };
    const wavers = runs.some(({ side, answers }) =>
      answers[index]?.some(
        ({ views }) => JSON.stringify(behaviourOf(views[RESULT])) !== JSON.stringify(expected[side]),
      ),
    );
    const isConfirmed = !wavers && runs.every(({ answers }) => answers[index]?.length);
    return { ...finding, wavers, shown: isConfirmed ? { imports, setup, expression, ...expected } : undefined };
  });
}
