// How far a suite has come, as our runner plug-ins keep it in a file. It is never evidence.
import { z } from "zod";
import { jsonOf } from "../../core/text.js";

/** Beside the events file. */
export const PROGRESS_FILE = "progress";

const schema = z.object({ done: z.int(), total: z.int().optional(), running: z.array(z.string()) });

/** `running` holds tests' IDs, or their files where the runner tells no more. */
export type SuiteProgress = z.infer<typeof schema>;

export function progressIn(text: string): SuiteProgress | undefined {
  return schema.safeParse(jsonOf(text.split("\n", 1)[0] ?? "")).data;
}
