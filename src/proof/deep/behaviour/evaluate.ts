// Evaluates small programs in a copy of one tree.
//
// A request is `{programs, seconds, repeats}`. Its answers are one `{index, views}` or `{index, unavailable}` line for
// each run of a program, until the seconds are up. With `repeats`, each is run that often, in freshly loaded code.
import { z } from "zod";
import type { Difference } from "../../../core/deep-findings.js";
import { jsonOf } from "../../../core/text.js";
import type { BehaviourRules } from "../../../project/behaviour.js";
import { runBuilds } from "../../../project/builds.js";
import type { Session } from "../../../project/runner.js";
import { inSession, type Side } from "../../run-suite.js";
import { Evaluator } from "./evaluator.js";

/** A program may end the evaluator's process. The rest get a new one, this often. */
const MOST_STARTS = 3;

/** In the key of a view, this stands for the program's expression. */
export const RESULT = "\0";

export interface Program extends Pick<Difference, "imports" | "setup" | "expression"> {
  /** The variables of the set-up to look at afterwards. */
  watch: string[];
}

const viewSchema = z.object({
  returns: z.string().optional(),
  raises: z.string().optional(),
  message: z.string().optional(),
  /** The error is not one that the project's code raises on purpose. */
  isAccidental: z.boolean().optional(),
});

const answerSchema = z.object({
  index: z.int(),
  /** By the code that gives each: the result, the public parts of it, and those of the watched variables. */
  views: z.record(z.string(), viewSchema).default({}),
  /** Why the call could not even begin. */
  unavailable: z.string().optional(),
  /** The probes that it passed. */
  places: z.array(z.int()).optional(),
});

export type View = z.infer<typeof viewSchema>;
export type Answer = z.infer<typeof answerSchema>;

export interface Batch {
  programs: readonly Program[];
  seconds: number;
  repeats?: number;
  seed?: number;
}

/** Each program's answers. One that hangs, or that there was no time for, has none. */
export type Evaluate = (batch: Batch) => Promise<Answer[][]>;

async function withEvaluator<T>(session: Session, rules: BehaviourRules, work: (evaluate: Evaluate) => Promise<T>) {
  let running: Evaluator | undefined;
  const evaluatorFor = async (seed: number) => {
    if (running?.seed === seed && !running.hasEnded) return running;
    await running?.end();
    running = new Evaluator(session, rules.evaluator, seed);
    return running;
  };
  const evaluate: Evaluate = async ({ programs, seed = 0, ...rest }) => {
    const answers: Answer[][] = programs.map(() => []);
    if (await runBuilds(session)) return answers;
    for (let start = 0, from = 0; start < MOST_STARTS && from < programs.length; start++) {
      const { lines, isWhole } = await (await evaluatorFor(seed)).ask({ ...rest, programs: programs.slice(from) });
      const found = lines.flatMap((line) => answerSchema.safeParse(jsonOf(line)).data ?? []);
      for (const answer of found) answers[from + answer.index]?.push(answer);
      if (isWhole) break;
      from += (found.at(-1)?.index ?? -1) + 2;
    }
    return answers;
  };
  return work(evaluate).finally(() => running?.end());
}

/** Gives `work` an evaluator in a fresh copy of each side. */
export async function onBothSides<T>(
  rules: BehaviourRules,
  sides: { before: Side; after: Side },
  work: (before: Evaluate, after: Evaluate) => Promise<T>,
): Promise<T> {
  const on = async ({ prepared, tree }: Side, use: (evaluate: Evaluate) => Promise<T>) => {
    const [result] = await inSession(prepared, tree, (session) => withEvaluator(session, rules, use));
    return result;
  };
  return on(sides.before, (before) => on(sides.after, (after) => work(before, after)));
}
