// Changed code behind a build tag or a feature gets a step that compiles it.
import { groupBy } from "../core/collections.js";
import { isWithin } from "../core/paths.js";
import { inStep } from "./combined-runner.js";
import { isTestStep, type TestPlan } from "./plan.js";
import type { Change } from "./runner.js";

export async function withVariants<T extends TestPlan>(plan: T, changes: readonly Change[] = []): Promise<T> {
  const alike = groupBy(plan.steps.filter(isTestStep), ({ folder, runner }) => `${runner.name} ${folder}`);
  const added = [...alike.values()].map(async (steps) => {
    const variants = await Promise.all(
      steps.map((step) => {
        const own = changes.filter(({ path }) => isWithin(path, step.folder));
        return step.variantFor?.(own.map((change) => ({ ...change, path: inStep(step, change.path) })));
      }),
    );
    // One of the project's own steps may compile it already.
    return variants.includes(undefined) ? [] : (variants[0] ?? []);
  });
  return { ...plan, steps: [...plan.steps, ...(await Promise.all(added)).flat()] };
}
