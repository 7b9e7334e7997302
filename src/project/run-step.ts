// Runs one test step in its folder, and tells how it ended.
import { posix } from "node:path";
import { hasFailures, type Report, type StepEnding } from "../core/evidence.js";
import { isWithin, joinPaths } from "../core/paths.js";
import { inFolder, NOT_FOUND } from "../core/shell.js";
import { endOfLog } from "../core/text.js";
import { filesIn } from "../git/tree-files.js";
import type { Exit } from "../sandbox/sandbox.js";
import { inStep } from "./combined-runner.js";
import type { TestStep } from "./plan.js";
import { merged, withPaths } from "./results/reports.js";
import type { RunOptions, Selection, Session } from "./runner.js";

export interface StepRun {
  /** Its paths are from the project's folder. */
  report?: Report;
  /** Of the step's commands: the first that failed, or else the last. */
  exit: Pick<Exit, "code" | "output" | "limit">;
}

/** A runner that could not be started has loaded no test. */
function notInstalled({ runner }: TestStep, { code, output }: StepRun["exit"]): Report | undefined {
  if (code !== NOT_FOUND || !/^.*(not found|No such file or directory)\s*$/.test(output)) return undefined;
  return merged([{ load_errors: [{ file: "", message: `${runner.name} is not installed: ${output.trim()}` }] }]);
}

function fromStep({ folder }: TestStep, report: Report): Report {
  if (folder === "") return report;
  // Only a name's first piece is a path: the rest must stay as it is.
  return withPaths(report, (name) => name.replace(/^.*?(?=::|$)/s, (path) => joinPaths(folder, path)));
}

export async function runStep(
  step: TestStep,
  session: Session,
  selection?: Selection,
  options: RunOptions = {},
): Promise<StepRun> {
  const { folder } = step;
  const exits: Exit[] = [];
  const inner: Session = {
    ...session,
    files: filesIn(session.files, folder),
    cwd: posix.join(session.cwd, folder),
    async exec(argv, settings) {
      const exit = await session.exec(
        folder === "" ? argv : ["sh", "-c", inFolder(folder, 'exec "$@"'), "sh", ...argv],
        settings,
      );
      exits.push(exit);
      return exit;
    },
  };
  const own = (paths: string[] = []) => {
    const inside = paths.filter((path) => isWithin(path, folder)).map((path) => inStep(step, path));
    return inside.length > 0 ? inside : undefined;
  };
  const found = await step.run(inner, selection, {
    ...options,
    cover: own(options.cover),
    changed: own(options.changed),
  });
  const exit = exits.find(({ code }) => code !== 0) ?? exits.at(-1) ?? { code: 0, output: "" };
  const report = found ?? notInstalled(step, exit);
  return { report: report && fromStep(step, report), exit };
}

/** A crash at exit hides behind a failing test, unless the runner's own code for that is known. */
export function endingOf(
  { runner }: TestStep,
  report: Report,
  { code, output }: StepRun["exit"],
): Omit<StepEnding, "step"> {
  if (code === 0) return { exit_code: code, kind: hasFailures(report) ? "contradicted" : "clean" };
  const isUsual = report.load_errors.length > 0 || (runner.failureCodes?.includes(code) ?? true);
  return hasFailures(report) && isUsual
    ? { exit_code: code, kind: "failures" }
    : { exit_code: code, kind: "unexplained", output: endOfLog(output) };
}
