// Evidence beyond the verdict: what a passing patch does differently, and which of its parts the tests leave open.

import { isUtf8 } from "node:buffer";
import { together } from "../../core/collections.js";
import type { Suite } from "../../core/evidence.js";
import type { Depth, Judgement, LineRange } from "../../core/proof.js";
import type { Progress } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import type { Patch } from "../inspection.js";
import type { PreparedProject } from "../run-suite.js";
import { Budget } from "./budget.js";
import { type Mutant, mutantsOf } from "./mutants.js";
import { Witnesses } from "./noticing.js";
import { type Revert, revertsOf } from "./reverts.js";
import { unrunLines } from "./unrun.js";

const DEFAULT_BUDGET_SECONDS = 300;
/** Unless a budget is given, mutants get as long as the suite takes, or this. */
const LEAST_MUTANT_SECONDS = 20;
const LEAST_VARYING_SECONDS = 8;

export interface DeepRequest {
  prepared: PreparedProject;
  preparedBase: PreparedProject;
  patch: Patch;
  /** The suite with the whole patch applied. */
  whole: Suite;
  judgement: Judgement;
  seconds?: number;
  progress: Progress;
}

/** Of the lines that some test runs. Every line's best mutant comes before any line's second. */
async function mutantsIn({ files }: Patch, reverts: readonly Revert[], unrun: readonly LineRange[] = []) {
  const mutants: Mutant[] = [];
  for (const { path, newBytes } of files) {
    const isRun = (line: number) =>
      !unrun.some((range) => range.path === path && range.start_line <= line && line <= range.end_line);
    const lines = reverts.flatMap(({ range, codeLines }) => (range.path === path ? codeLines.filter(isRun) : []));
    if (lines.length > 0 && newBytes && isUtf8(newBytes))
      mutants.push(...(await mutantsOf(path, newBytes.toString(), lines)));
  }
  return mutants.sort((a, b) => a.rank - b.rank);
}

export async function deepen(request: DeepRequest): Promise<Depth> {
  const { patch, whole, judgement, seconds, progress } = request;
  const reverts = (await together(patch.files.map((file) => revertsOf(patch.trees, file)))).flat();
  const budget = new Budget(seconds ?? DEFAULT_BUDGET_SECONDS, request.prepared.signal);
  const suiteSeconds = whole.duration_ms / 1000;
  // An edit may make an endless loop, which must not use up the budget.
  const limits = {
    ...request.prepared.limits,
    seconds: Math.min(request.prepared.limits.seconds, 30 + 5 * suiteSeconds),
  };
  const prepared = budget.bound({ ...request.prepared, limits });
  const witnesses = new Witnesses(patch.patched, whole, judgement.tests);

  progress("Calling the changed functions on both sides");
  // Loaded here, since fast-check takes longer to load than a small proof takes.
  const { compareBehaviour } = await import("./behaviour/behaviour.js");
  const compared = await budget.run(() =>
    compareBehaviour({
      before: { prepared: budget.bound(request.preparedBase), tree: patch.base },
      after: { prepared: budget.bound(request.prepared), tree: patch.patched },
      changed: patch.files.filter(({ path }) => reverts.some(({ range }) => range.path === path)),
      seconds: seconds ? seconds / 10 : Math.max(LEAST_VARYING_SECONDS, suiteSeconds / 4),
    }),
  );

  const [unrun, reverted] = await together([
    budget.run(() => unrunLines(prepared, patch.patched, reverts)),
    budget.map(reverts, ({ range, content }, index) => {
      progress(`Reverting each hunk alone (${index + 1} of ${reverts.length})`);
      return witnesses.notice(prepared, range.path, content);
    }),
  ]);
  const rangesWhere = (noticed: boolean | undefined) =>
    reverts.filter((_, index) => reverted[index] === noticed).map(({ range }) => range);

  const mutants = await mutantsIn(patch, reverts, unrun);
  const share = budget.part(seconds ?? Math.max(LEAST_MUTANT_SECONDS, suiteSeconds));
  const killed = await share.map(mutants, ({ path, content }, index) => {
    progress(`Trying mutants of the changed lines (${index + 1} of ${mutants.length})`);
    return witnesses.notice(share.bound(prepared), path, content());
  });

  return {
    unproven: rangesWhere(false),
    unrun,
    not_reached: rangesWhere(undefined),
    ...compared,
    surviving_mutants: mutants
      .filter((_, index) => killed[index] === false)
      .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
      .map(({ path, line, original, replacement }) => ({
        path,
        line,
        original: redact(original),
        replacement: redact(replacement),
      })),
    mutants: { total: mutants.length, tried: killed.filter((each) => each !== undefined).length },
  };
}
