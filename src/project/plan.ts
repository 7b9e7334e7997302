import { optional } from "../core/shell.js";
import { exitCodeOnly, plainRunner } from "../ecosystems/generic/runner.js";
import { runners } from "../ecosystems/runners.js";
import type { TreeFiles } from "../git/tree-files.js";
import { filesIn } from "../git/tree-files.js";
import { purposeOf } from "./purposes.js";
import type { Invocation, Runner } from "./runner.js";
import { type Call, lineOf, textsIn } from "./shell/calls.js";
import { callsIn } from "./shell/follow.js";

/** One runner in one folder, which is from the repository's root. */
export interface Part extends Invocation {
  folder: string;
  runner: Runner;
  argv: string[];
}

/** What a test command comes down to. */
export interface TestPlan {
  builds: { folder: string; line: string }[];
  parts: Part[];
  /** Linters, type checks and the like. */
  leftOut: string[];
}

export const startIn = (folder: string) => ({ folder, variables: [], launcher: [], scripts: [] });

async function recognised(files: TreeFiles, call: Call): Promise<Part | undefined> {
  const own = filesIn(files, call.folder);
  for (const runner of runners) {
    const invocation = await runner.recognise(call, own);
    const argv = textsIn([...call.variables, ...call.launcher, ...call.words]);
    if (invocation) return { ...invocation, folder: call.folder, runner, argv };
  }
  return undefined;
}

/** The call as written, with the variables that it inherited. */
const asWritten = (call: Call) => lineOf({ ...call, launcher: [] }, [{ text: call.line, raw: call.line }]);

export async function planOf(files: TreeFiles, folder: string, line: string): Promise<TestPlan> {
  const calls = await callsIn(files, line, startIn(folder));
  const steps = await Promise.all(
    calls.map(async (call) => ({ call, purpose: purposeOf(call), part: await recognised(files, call) })),
  );
  const plan: TestPlan = { builds: [], parts: [], leftOut: [] };
  const lastTest = steps.findLastIndex(({ part, purpose }) => part || purpose === "test");
  for (const [index, { call, purpose, part }] of steps.entries()) {
    const written = asWritten(call);
    if (part) plan.parts.push(part);
    else if (purpose === "test") {
      plan.parts.push({
        ...exitCodeOnly(written, filesIn(files, call.folder)),
        folder: call.folder,
        runner: plainRunner,
        argv: [call.line],
      });
    } else if (purpose === "check" || index > lastTest) plan.leftOut.push(call.line);
    else plan.builds.push({ folder: call.folder, line: purpose === "build" ? written : optional(written) });
  }
  return plan;
}

/** What a package.json makes of a line, less its checks: this stays the same when a linter is swapped. */
export async function scriptConfiguration(manifest: string, line: string): Promise<string> {
  const has = (path: string) => path === "package.json";
  const files: TreeFiles = {
    paths: ["package.json"],
    has,
    oid: () => undefined,
    text: async (path) => (has(path) ? manifest : undefined),
  };
  const calls = await callsIn(files, line, startIn(""));
  const kept = await Promise.all(
    calls.map(async (call) =>
      call.scripts.length > 0 && (purposeOf(call) !== "check" || (await recognised(files, call))) ? [call] : [],
    ),
  );
  return kept
    .flat()
    .map(
      ({ folder, variables, launcher, words, line }) =>
        `${folder} ${textsIn([...variables, ...launcher, ...words]).join(" ") || line}`,
    )
    .join("\n");
}
