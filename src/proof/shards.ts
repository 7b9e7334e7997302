// Runs a serial suite in parts, side by side.
import { together } from "../core/collections.js";
import type { Suite } from "../core/evidence.js";
import { merged } from "../project/results/reports.js";
import { endsPlainly } from "./gaps.js";
import { lookupIn } from "./outcomes.js";
import { runSuite, type Side, type SuiteOptions } from "./run-suite.js";
import { includedIn, type Scope } from "./selection/scopes.js";

/**
 * A test in only one shard is beyond the patch's reach, so it must do as on the base. One in several must do the same
 * in each. Anything else may come from the tests that a shard lacks.
 */
export function shardsAgree(baseline: Suite, scopes: readonly Scope[], parts: readonly Suite[]): boolean {
  const shards = scopes.map((scope, index) => ({
    has: includedIn(scope),
    lookup: parts[index] && lookupIn(parts[index]),
  }));
  return (
    parts.every(endsPlainly) &&
    baseline.tests.every((test) => {
      const outcomes = shards.filter(({ has }) => has(test)).map(({ lookup }) => lookup?.(test).outcome);
      return new Set(outcomes.length === 1 ? [...outcomes, test.outcome] : outcomes).size === 1;
    })
  );
}

function joined(parts: readonly Suite[], first: Suite): Suite {
  const worst = parts.find(({ exit_code }) => exit_code !== 0) ?? first;
  const { tests, load_errors } = merged(parts);
  return {
    ...worst,
    tests,
    load_errors: [...new Map(load_errors.map((error) => [error.file, error])).values()],
    altered: [...new Set(parts.flatMap(({ altered }) => altered))],
    log: parts.map(({ log }) => log).join("\n"),
    duration_ms: parts.reduce((sum, part) => sum + part.duration_ms, 0),
    shards: parts.length,
  };
}

/** If the shards do not bear each other out, the suite runs again in one piece. */
export async function runInShards(
  { prepared, tree }: Side,
  baseline: Suite,
  scopes: readonly Scope[],
  options: SuiteOptions,
): Promise<Suite> {
  const done = scopes.map(() => ({ done: 0, total: 0 }));
  const parts = await together(
    scopes.map((scope, index) =>
      runSuite({ ...prepared, scope }, tree, undefined, {
        ...options,
        onProgress(progress, elapsedMs) {
          done[index] = { done: progress.done, total: progress.total ?? 0 };
          const sum = (field: "done" | "total") => done.reduce((all, each) => all + each[field], 0);
          options.onProgress?.({ done: sum("done"), total: sum("total"), running: [] }, elapsedMs);
        },
      }),
    ),
  );
  const [first] = parts;
  const cutOff = parts.find(({ limit }) => limit);
  if (cutOff) return cutOff;
  return first && shardsAgree(baseline, scopes, parts)
    ? joined(parts, first)
    : runSuite(prepared, tree, undefined, options);
}
