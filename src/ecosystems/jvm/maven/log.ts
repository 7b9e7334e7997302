// What Maven's output says of failures that no report holds.
import { MESSAGE_LIMIT } from "../../../project/results/reports.js";

const FAILED_GOAL = /\[ERROR\] Failed to execute goal (?:(\S+) \(.*?\) )?on project (\S+): /;
const CRASH =
  /\[ERROR\].*(forked VM terminated without properly saying goodbye|There was (an error|a timeout)( or other error)? in the fork|Error occurred in starting fork)/;
const ADVICE = /\[ERROR\] (To see the full stack trace|Re-run Maven|For more information|After correcting)/;

interface BuildFailure {
  /** The module's artifact ID. */
  artifact: string;
  /** Empty if the module's dependencies could not be resolved. */
  goal: string;
  message: string;
}

export class MavenLog {
  readonly failures: BuildFailure[] = [];
  /** Surefire reports these and goes on, since it is told to ignore failures. */
  readonly crashes: BuildFailure[] = [];
  hasFailedTests = false;
  private current = { artifact: "", goal: "" };
  private open?: BuildFailure;

  add(line: string): void {
    const [, goal, artifact] = /\[INFO\] --- (\S+) \(.*\) @ (\S+) ---/.exec(line) ?? [];
    const failed = FAILED_GOAL.exec(line);
    if (goal && artifact) this.current = { artifact, goal };
    if (/\[ERROR\].*There (are test failures|was a test failure)/.test(line)) this.hasFailedTests = true;
    // Tests may run a Maven of their own, whose failures come before this one's summary.
    if (/\[INFO\] BUILD (SUCCESS|FAILURE)/.test(line)) this.failures.length = 0;
    if (failed) {
      this.open = { artifact: failed[2] ?? "", goal: failed[1]?.replace(/:[^:]*(?=:[^:]*$)/, "") ?? "", message: "" };
      this.failures.push(this.open);
    } else if (ADVICE.test(line)) this.open = undefined;
    else if (!this.open && CRASH.test(line)) this.crashes.push({ ...this.current, message: line });
    if (this.open) this.open.message = `${this.open.message}${line.replace("[ERROR] ", "")}\n`.slice(0, MESSAGE_LIMIT);
  }
}
