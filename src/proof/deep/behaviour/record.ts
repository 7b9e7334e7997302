// The arguments that the suite really passes to the changed functions.
import { z } from "zod";
import { jsonOf } from "../../../core/text.js";
import type { Selection, Session } from "../../../project/runner.js";
import { freshOutput } from "../../../project/shell/calls.js";
import { type Call, callSchema } from "../../../project/values.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { inSession, type PreparedProject, runTests } from "../../run-suite.js";

/** A longer line is no input that a person would read, even without its omitted arguments. */
const LONGEST_LINE = 20_000;
/** A line that nests much deeper would overflow the stack. */
const MOST_DEPTH = 100;

const nestsWithin = (depth: number, data: unknown): boolean =>
  typeof data !== "object" || !data || (depth > 0 && Object.values(data).every((each) => nestsWithin(depth - 1, each)));

const sampleSchema = z.object({ target: z.int(), call: callSchema });

export interface Sample {
  target: number;
  call: Call;
}

/** `instrumented` are the files that `BehaviourRules.recording` gave. */
export async function recordCalls(
  prepared: PreparedProject,
  patched: string,
  instrumented: ReadonlyMap<string, string>,
  selection?: Selection,
): Promise<Sample[]> {
  const files = new Map([...instrumented].map(([path, text]) => [path, Buffer.from(text)]));
  const [text] = await inSession(prepared, await prepared.trees.withFiles(patched, files), async (session) => {
    const calls = freshOutput();
    const variables = { REPOPILOT_CALLS: calls, REPOPILOT_ASSETS: INSIDE.assets };
    const recording: Session = {
      ...session,
      exec: (argv, options) => session.exec(argv, { ...options, env: { ...options?.env, ...variables } }),
    };
    await runTests(prepared, recording, selection);
    return session.read(calls);
  });
  return [...new Set(text?.split("\n"))]
    .filter(({ length }) => length <= LONGEST_LINE)
    .map(jsonOf)
    .flatMap((data) => (nestsWithin(MOST_DEPTH, data) && sampleSchema.safeParse(data).data) || []);
}
