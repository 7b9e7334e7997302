// The event lines that our own runner plug-ins write.
import { z } from "zod";
import type { Report, TestResult } from "../core/evidence.js";

const event = z.discriminatedUnion("event", [
  z.object({ event: z.literal("selected"), id: z.string() }),
  z.object({
    event: z.literal("result"),
    id: z.string(),
    file: z.string(),
    outcome: z.enum(["passed", "failed", "skipped"]),
    message: z.string().optional(),
  }),
  z.object({ event: z.literal("load_error"), file: z.string(), message: z.string() }),
  z.object({ event: z.literal("end") }),
]);

function parseLine(line: string): z.infer<typeof event> | undefined {
  try {
    return event.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Undefined unless every line is an event and the last is the end. */
export function reportOfEvents(text: string | undefined): Report | undefined {
  const events = (text ?? "").trimEnd().split("\n").map(parseLine);
  if (events.includes(undefined) || events.at(-1)?.event !== "end") return undefined;
  const report: Report = { tests: [], load_errors: [], unfinished: [] };
  const results = new Map<string, TestResult>();
  for (const each of events) {
    if (each?.event === "selected") report.unfinished.push(each.id);
    if (each?.event === "load_error") report.load_errors.push({ file: each.file, message: each.message });
    // A later result never undoes a failure.
    if (each?.event === "result" && results.get(each.id)?.outcome !== "failed") {
      results.set(each.id, { id: each.id, file: each.file, outcome: each.outcome, message: each.message });
    }
  }
  return { ...report, tests: [...results.values()], unfinished: report.unfinished.filter((id) => !results.has(id)) };
}
