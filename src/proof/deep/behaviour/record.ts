// The arguments that the suite really passes to the changed functions.
import { z } from "zod";
import { jsonOf } from "../../../core/text.js";
import type { Selection, Session } from "../../../project/runner.js";
import { freshOutput } from "../../../project/shell/calls.js";
import { type Call, callSchema } from "../../../project/values.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { inSession, type PreparedProject, runTests } from "../../run-suite.js";

/** A longer line is no input that a person would read, and could nest deeper than the stack allows. */
const LONGEST_LINE = 6000;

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
    .flatMap((line) => sampleSchema.safeParse(jsonOf(line)).data ?? []);
}
