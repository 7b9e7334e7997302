// Whether new tests show the fault that a task describes.
import type { Suite, TestResult } from "../core/evidence.js";
import { firstLine, listed } from "../core/text.js";
import { ecosystems } from "../ecosystems/ecosystems.js";
import { ecosystemOf } from "../project/ecosystem.js";
import { baselineOf } from "./baseline.js";
import { gapIn } from "./gaps.js";
import { lookupIn } from "./outcomes.js";
import { type ProofContext, prepareBase } from "./prepare.js";
import { isCollected, rolesByPath } from "./roles.js";
import { runSuite } from "./run-suite.js";

/** The failing tests, or what is wrong with them. */
export type Reproduced = { tests: string[]; suite: Suite } | { objection: string };

/** A test that fails for another reason, such as a misspelt name, would be "fixed" by the wrong change. */
export function failsAsDescribed({ file, message = "", in_setup }: TestResult, task: string): boolean {
  const named = task.match(/\b[A-Z]\w*(Error|Exception)\b|\bpanic/g) ?? [];
  const assertion = ecosystemOf(ecosystems, file)?.failures.assertion ?? /assert|expect/i;
  return !in_setup && (assertion.test(message) || named.some((error) => message.includes(error)));
}

/** `tree` is the base with the new tests. */
export async function checkReproduction(
  context: ProofContext,
  base: string,
  tree: string,
  task: string,
): Promise<Reproduced> {
  const paths = (await context.trees.changes(base, tree)).map(({ path }) => path);
  const prepared = await prepareBase(context, base, paths);
  const roleOf = rolesByPath(prepared.project);
  const others = paths.filter((path) => roleOf(path) !== "tests");
  if (others.length > 0) return { objection: `It may change only tests, and it changes ${listed(others)}.` };
  const files = paths.filter((path) => isCollected(prepared.project, path));
  if (files.length === 0) return { objection: "It changes no file from which the runner collects tests." };

  const onBase = lookupIn(await baselineOf(prepared, context.store, base));
  const first = await runSuite(prepared, tree, { files });
  const flaw =
    gapIn(first, "new tests")?.message ?? first.load_errors.find(({ file }) => files.includes(file))?.message;
  if (flaw) return { objection: `Its tests do not load or run: ${flaw}` };
  const tests = first.tests.filter(
    (test) => test.outcome === "failed" && files.includes(test.file) && onBase(test).outcome === "missing",
  );
  if (tests.length === 0) return { objection: "No new test fails on the code as it is." };
  const odd = tests.find((test) => !failsAsDescribed(test, task));
  if (odd) {
    const how = firstLine(odd.message ?? "");
    return { objection: `${odd.id} fails neither by an assertion nor by an error that the task names: ${how}` };
  }
  const again = lookupIn(await runSuite(prepared, tree, { files }));
  const wavering = tests.find((test) => again(test).outcome !== "failed");
  return wavering
    ? { objection: `${wavering.id} fails only some of the time.` }
    : { tests: tests.map(({ id }) => id), suite: first };
}
