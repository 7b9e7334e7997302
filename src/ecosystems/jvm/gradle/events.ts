// Reads what assets/gradle-tests.gradle writes.
import { posix } from "node:path";
import { z } from "zod";
import { groupBy } from "../../../core/collections.js";
import type { Report } from "../../../core/evidence.js";
import { isWithin, joinPaths } from "../../../core/paths.js";
import { jsonOf } from "../../../core/text.js";
import { MESSAGE_LIMIT, merged, resultOfExit } from "../../../project/results/reports.js";
import type { Session } from "../../../project/runner.js";
import { isTestCode, type ReportedCase, reportOfCases } from "../test-classes.js";

const OUTCOMES = { SUCCESS: "passed", FAILURE: "failed", SKIPPED: "skipped" } as const;

const event = z.object({
  event: z.enum(["planned", "test", "failed", "aborted", "ended"]),
  module: z.string(),
  task: z.string(),
  className: z.string().default(""),
  name: z.string().default(""),
  result: z.enum(["SUCCESS", "FAILURE", "SKIPPED"]).default("FAILURE"),
  message: z.string().default(""),
});

/** Undefined if a line is cut off. `output` holds what the compilers said. */
export async function reportOfEvents(
  { files, cwd }: Session,
  text: string,
  output: string,
): Promise<Report | undefined> {
  const events = z.array(event).safeParse(text.split("\n").filter(Boolean).map(jsonOf)).data;
  if (!events) return undefined;
  const start = output.search(/^(e: |.*\berror: |FAILURE: )/m);
  const errors = output.slice(start < 0 ? -MESSAGE_LIMIT : start).slice(0, MESSAGE_LIMIT);
  const [cases, lost, others]: [ReportedCase[], Map<string, string>, Report["tests"]] = [[], new Map(), []];
  // Tasks may run side by side, and tests of one name are numbered in this order.
  const tasks = [...groupBy(events, ({ module, task }) => `${module} ${task}`)].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [, own] of tasks) {
    const first = (kind: string) => own.find((each) => each.event === kind);
    const [module, failed] = [posix.relative(cwd, own[0]?.module ?? ""), first("failed")];
    const isWhole = !first("aborted") && (first("ended") || failed?.message.includes("There were failing tests"));
    const name = joinPaths(module, `(${failed?.task})`);
    if (!first("planned")) {
      if (failed) others.push(resultOfExit(name, name, { code: 1, output: `${failed.message}\n${errors}` }));
      continue;
    }
    if (
      !isWhole &&
      files.paths.some(
        (path) => isWithin(path, module) && isTestCode(path) && (module !== "" || path.startsWith("src/")),
      )
    )
      lost.set(module, (failed ?? first("aborted"))?.message ?? errors);
    // The test in which a JVM ended is reported as skipped.
    const tests = own.filter((each) => each.event === "test" && (isWhole || each.result !== "SKIPPED"));
    for (const { className, name, result, message } of tests)
      cases.push({ module, classes: [className], name, outcome: OUTCOMES[result], message: message || undefined });
  }
  const load_errors = [...lost].map(([file, message]) => ({ file, message }));
  return merged([await reportOfCases(files, cases), lost.size > 0 ? { load_errors } : { tests: others }]);
}
