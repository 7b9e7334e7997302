// What makes a suite's evidence unusable.

import type { Notice } from "../core/errors.js";
import { hasFailures, type Limit, type Suite, type Suites } from "../core/evidence.js";
import { endOfLog, listed, plural } from "../core/text.js";

const LIMIT_HINTS: Record<Limit, string> = {
  time: "Look for a hang, or raise --test-timeout.",
  memory: "Look for a leak, or raise limits.memory_mb in repopilot.yaml.",
  processes: "Look for runaway processes, or raise limits.processes in repopilot.yaml.",
  output: "Look for a loop that prints, or raise limits.output_mb in repopilot.yaml.",
  disk: "Look for a loop that writes files, or raise limits.disk_mb in repopilot.yaml.",
};

export function gapIn(suite: Suite, name: string): Notice | undefined {
  if (suite.limit) {
    // A runner may name both a file and the test in it.
    const running = suite.running?.filter((file) => !suite.running?.some((id) => id.startsWith(`${file}::`))) ?? [];
    return {
      code: `${suite.limit}-limit`,
      message: `The ${name} suite reached its ${suite.limit} limit${running.length > 0 ? ` in ${listed(running)}` : ""}.`,
      hint: LIMIT_HINTS[suite.limit],
    };
  }
  const hint = "Look for code that ends the process or stops the runner. `repopilot why` shows each suite.";
  if (!suite.complete) {
    const output = suite.log.trim() && `\n${endOfLog(suite.log)}`;
    return {
      code: "incomplete-report",
      message: `The ${name} suite ended (exit ${suite.exit_code}) without a whole report.${output}`,
      hint,
    };
  }
  if (suite.unfinished.length > 0) {
    const message = `In the ${name} suite, ${plural(suite.unfinished.length, "test")} never finished: ${listed(suite.unfinished)}.`;
    return { code: "unfinished-tests", message, hint };
  }
  if ((suite.exit_code === 0 && hasFailures(suite)) || suite.endings?.some(({ kind }) => kind === "contradicted")) {
    return {
      code: "exit-code-contradicts",
      message: `The ${name} suite exited 0 although it reported a failure.`,
      hint,
    };
  }
  return undefined;
}

/** It has no gap, and its tests account for how each runner ended. */
export function endsPlainly(suite: Suite): boolean {
  return !gapIn(suite, "") && !suite.endings?.some(({ kind }) => kind === "unexplained");
}

/** The gaps in the suites that a verdict rests on. Control can only show a fix, so a gap there voids nothing. */
export function gapsIn(suites: Suites): Notice[] {
  return (["baseline", "frozen", "proposed"] as const).flatMap(
    (name) => (suites[name] && gapIn(suites[name], name)) ?? [],
  );
}
