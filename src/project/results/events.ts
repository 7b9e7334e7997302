// The event lines that our own runner plug-ins write.
import { z } from "zod";
import type { Report } from "../../core/evidence.js";
import { jsonOf } from "../../core/text.js";
import { merged } from "./reports.js";

const event = z.discriminatedUnion("event", [
  z.object({ event: z.literal("selected"), id: z.string() }),
  z.object({
    event: z.literal("result"),
    id: z.string(),
    file: z.string(),
    outcome: z.enum(["passed", "failed", "skipped"]),
    message: z.string().optional(),
    in_setup: z.boolean().optional(),
    exit_code: z.int().optional(),
  }),
  z.object({ event: z.literal("load_error"), file: z.string(), message: z.string() }),
  z.object({ event: z.literal("unrun"), files: z.record(z.string(), z.array(z.number())) }),
  z.object({
    event: z.literal("trace"),
    tests: z.array(z.tuple([z.string(), z.number()])),
    files: z.record(z.string(), z.record(z.string(), z.string())),
    spawning: z.string(),
    is_divisible: z.boolean(),
  }),
  z.object({ event: z.literal("end") }),
]);

/** Undefined unless every line is an event and the last is the end. */
export function reportOfEvents(text: string | undefined): Report | undefined {
  const report: Report = { tests: [], load_errors: [], unfinished: [] };
  let hasEnded = false;
  for (const line of (text ?? "").trimEnd().split("\n")) {
    const each = event.safeParse(jsonOf(line)).data;
    if (!each) return undefined;
    hasEnded = each.event === "end";
    if (each.event === "unrun") report.unrun = each.files;
    // Tests that ran in other processes were not traced.
    if (each.event === "trace" && each.tests.length > 0) report.traces = [each];
    if (each.event === "selected") report.unfinished.push(each.id);
    if (each.event === "load_error") report.load_errors.push({ file: each.file, message: each.message });
    if (each.event === "result") {
      const { event: _event, ...result } = each;
      report.tests.push(result);
    }
  }
  const closed = new Set(report.tests.map(({ id }) => id));
  return hasEnded ? merged([{ ...report, unfinished: report.unfinished.filter((id) => !closed.has(id)) }]) : undefined;
}
