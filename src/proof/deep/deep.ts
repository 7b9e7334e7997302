// Evidence beyond the verdict: what a passing patch does differently, and which of its parts the tests leave open.

import { isUtf8 } from "node:buffer";
import { together } from "../../core/collections.js";
import type { SurvivingMutant } from "../../core/deep-findings.js";
import type { Suite } from "../../core/evidence.js";
import type { Depth, Judgement, LineRange } from "../../core/proof.js";
import type { Progress } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import type { Patch } from "../inspection.js";
import type { PreparedProject } from "../run-suite.js";
import type { KnownBase } from "../selection/reach.js";
import { Budget } from "./budget.js";
import { type Mutant, mutantsOf } from "./mutants.js";
import { isNoticed, type Witnesses } from "./noticing.js";
import { measureReach, scopesOf } from "./reaching.js";
import { type Revert, revertsOf } from "./reverts.js";

const DEFAULT_BUDGET_SECONDS = 300;
/** Unless a budget is given, mutants get as long as the suite takes, or this. */
const LEAST_MUTANT_SECONDS = 15;
const LEAST_VARYING_SECONDS = 4;

export interface DeepRequest {
  prepared: PreparedProject;
  preparedBase: PreparedProject;
  known: KnownBase;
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

function survivorsOf(mutants: readonly Mutant[]): SurvivingMutant[] {
  return mutants
    .map(({ path, line, original, replacement }) => ({
      path,
      line,
      original: redact(original),
      replacement: redact(replacement),
    }))
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

/** Each edit's answer is undefined if there was no time for it. */
function tryEdits(
  { patch, progress }: DeepRequest,
  { prepared, witnesses, budget }: { prepared: PreparedProject; witnesses?: Witnesses; budget: Budget },
  doing: string,
  edits: readonly { path: string; content(): Buffer | undefined }[],
): Promise<(boolean | undefined)[]> {
  return budget.map(edits, async ({ path, content }, index) => {
    progress(`${doing} (${index + 1} of ${edits.length})`);
    const tree = await patch.trees.withFiles(patch.patched, new Map([[path, content()]]));
    return witnesses && isNoticed(budget.bound(prepared), witnesses, tree);
  });
}

export async function deepen(request: DeepRequest): Promise<Depth> {
  const { patch, whole, judgement, seconds, progress } = request;
  const reverts = (await together(patch.files.map((file) => revertsOf(patch.trees, file)))).flat();
  const budget = new Budget(seconds ?? DEFAULT_BUDGET_SECONDS, request.prepared.signal);
  const suiteSeconds = whole.duration_ms / 1000;
  // An edit may make an endless loop, which must not use up the budget.
  const { limits } = request.prepared;
  const prepared = {
    ...request.prepared,
    limits: { ...limits, seconds: Math.min(limits.seconds, 30 + 5 * suiteSeconds) },
  };
  const scopes = await scopesOf(patch, request.known, whole);

  progress("Calling the changed functions on both sides");
  // Loaded here, since fast-check takes longer to load than a small proof takes.
  const { compareBehaviour } = await import("./behaviour/behaviour.js");
  const comparing = budget.run(() =>
    compareBehaviour({
      before: { prepared: budget.bound(request.preparedBase), tree: patch.base },
      after: { prepared: budget.bound(request.prepared), tree: patch.patched },
      changed: patch.files.filter(({ path }) => reverts.some(({ range }) => range.path === path)),
      selection: scopes.recorded,
      seconds: Math.max(LEAST_VARYING_SECONDS, seconds ? seconds / 10 : suiteSeconds / 4),
    }),
  );

  const testing = async () => {
    const measuring = {
      prepared: budget.bound(prepared),
      patched: patch.patched,
      whole,
      tests: judgement.tests,
      reverts,
    };
    const { witnesses, unrun } = (await budget.run(() => measureReach(measuring, scopes))) ?? {};
    const hunks = reverts.map(({ range, content }) => ({ path: range.path, content: () => content }));
    const reverted = await tryEdits(request, { prepared, witnesses, budget }, "Reverting each hunk alone", hunks);
    const rangesWhere = (noticed: boolean | undefined) =>
      reverts.filter((_, index) => reverted[index] === noticed).map(({ range }) => range);
    const mutants = await mutantsIn(patch, reverts, unrun);
    const share = budget.part(seconds ?? Math.max(LEAST_MUTANT_SECONDS, suiteSeconds));
    const killed = await tryEdits(request, { prepared, witnesses, budget: share }, "Trying mutants", mutants);
    return {
      unproven: rangesWhere(false),
      unrun,
      not_reached: rangesWhere(undefined),
      surviving_mutants: survivorsOf(mutants.filter((_, index) => killed[index] === false)),
      mutants: { total: mutants.length, tried: killed.filter((each) => each !== undefined).length },
    };
  };
  const [compared, tested] = await together([comparing, testing()]);
  return { ...tested, ...compared };
}
