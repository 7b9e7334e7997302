// Evidence beyond the verdict: what a passing patch does differently, and which of its parts the tests leave open.
import { together } from "../../core/collections.js";
import type { Suite } from "../../core/evidence.js";
import type { Depth, Judgement } from "../../core/proof.js";
import type { Progress } from "../../core/run.js";
import type { Patch } from "../inspection.js";
import type { PreparedProject } from "../run-suite.js";
import type { KnownBase } from "../selection/reach.js";
import { Budget } from "./budget.js";
import { coverageOf } from "./coverage.js";
import { tryEdits } from "./edits.js";
import { revertsOf } from "./reverts.js";
import { scopesOf } from "./scopes.js";

const DEFAULT_BUDGET_SECONDS = 300;
/** Unless a budget is given, each of these gets a multiple of the suite's time, and at least so many seconds. */
const MUTANTS = { suites: 1.5, seconds: 20 };
const VARYING = { suites: 0.15, seconds: 4 };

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

export async function deepen(request: DeepRequest): Promise<Depth> {
  const { patch, whole, known, judgement, seconds, progress } = request;
  // Tests that ran beside others, or in several shards, seem slower than they are.
  const suiteMs = Math.min(whole.duration_ms, known.suite?.duration_ms ?? Number.POSITIVE_INFINITY);
  const secondsFor = (part: typeof MUTANTS) => Math.max(part.seconds, (part.suites * suiteMs) / 1000);
  const mutantsUntil = seconds ? Number.POSITIVE_INFINITY : performance.now() + 1000 * secondsFor(MUTANTS);
  const reverts = (await together(patch.files.map((file) => revertsOf(patch.trees, file)))).flat();
  const budget = new Budget(seconds ?? DEFAULT_BUDGET_SECONDS, request.prepared.signal);
  const prepared = budget.bound(request.prepared);
  const after = { prepared, tree: patch.patched };
  const patched = { suite: { ...whole, duration_ms: suiteMs }, summary: judgement.tests, traces: known.traces };
  const scopes = await scopesOf(patch, known, patched.suite);

  progress("Calling the changed functions on both sides");
  // Loaded here, since fast-check takes longer to load than a small proof takes.
  const { compareBehaviour } = await import("./behaviour/behaviour.js");
  const comparing = budget.run(() =>
    compareBehaviour({
      before: { prepared: budget.bound(request.preparedBase), tree: patch.base },
      after,
      changed: patch.files.filter(({ path }) => reverts.some(({ range }) => range.path === path)),
      selection: scopes.recorded,
      seconds: seconds ? Math.max(VARYING.seconds, seconds / 10) : secondsFor(VARYING),
    }),
  );
  const coverage = coverageOf(after, patched, scopes, reverts);
  const noticing = { prepared, patch, patched, scopes, coverage, killers: [] };
  const testing = tryEdits({ ...noticing, reverts, budget, mutantsUntil, progress });
  const [compared, tested] = await together([comparing, testing]);
  return { ...tested, ...compared };
}
