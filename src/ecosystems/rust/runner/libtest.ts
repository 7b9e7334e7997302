// What Rust's test programs print. It is plain text that a test can print too, so it counts only when it all adds up.
import type { Outcome } from "../../../core/evidence.js";
import { MESSAGE_LIMIT } from "../../../project/results/reports.js";

const OUTCOMES: Record<string, Outcome> = { ok: "passed", FAILED: "failed", ignored: "skipped" };
const RESULT = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ok|FAILED|ignored)(?:, .*)?$/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;/;

export interface RustResult {
  name: string;
  outcome: Outcome;
  message?: string;
}

/** The output of one test program, or of several for documentation. */
export class Libtest {
  /** The names that `--list` gave. Undefined for a program with a harness of its own. */
  listed?: string[];
  tail = "";
  private readonly names: string[] = [];
  private readonly results: RustResult[] = [];
  private readonly messages = new Map<string, string>();
  private readonly totals = { announced: 0, passed: 0, failed: 0, skipped: 0 };
  private hasSummary = false;
  /** The test whose captured output is being shown. That may hold any text. */
  private shown?: string;

  add(line: string): void {
    this.tail = `${this.tail}${line}\n`.slice(-MESSAGE_LIMIT);
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (heading || line === "failures:") this.shown = heading;
    else if (this.shown)
      this.messages.set(this.shown, `${this.messages.get(this.shown) ?? ""}${line}\n`.slice(-MESSAGE_LIMIT));
    else this.addOwn(line);
  }

  private addOwn(line: string): void {
    const [, name, word = ""] = RESULT.exec(line) ?? [];
    const outcome = OUTCOMES[word];
    if (name && outcome) this.results.push({ name, outcome });
    if (line.endsWith(": test")) this.names.push(line.slice(0, -": test".length));
    if (/^\d+ tests?, \d+ benchmarks?$/.test(line)) this.listed = this.names;
    this.totals.announced += Number(/^running (\d+) tests?$/.exec(line)?.[1] ?? 0);
    const summary = SUMMARY.exec(line);
    if (!summary) return;
    this.hasSummary = true;
    this.totals.passed += Number(summary[1]);
    this.totals.failed += Number(summary[2]);
    this.totals.skipped += Number(summary[3]);
  }

  /** Undefined unless there is one line for each test, and the lines, the summary and the exit code agree. */
  settled(code: number): RustResult[] | undefined {
    const count = (outcome: Outcome) => this.results.filter((result) => result.outcome === outcome).length;
    const addsUp =
      this.hasSummary &&
      this.totals.announced === this.results.length &&
      (["passed", "failed", "skipped"] as const).every((outcome) => count(outcome) === this.totals[outcome]) &&
      (code === 0) === (count("failed") === 0);
    return addsUp
      ? this.results.map((result) => ({ ...result, message: this.messages.get(result.name)?.trim() }))
      : undefined;
  }

  /** The outcome of a test that had the program to itself. Without a summary it crashed, or ended the process. */
  alone(name: string, code: number): RustResult {
    const { passed, failed, skipped } = this.totals;
    if (code === 0 && passed + skipped === 1 && failed === 0) return { name, outcome: passed ? "passed" : "skipped" };
    const ending = this.hasSummary ? "" : `error: the test ended its process (exit ${code})\n`;
    return { name, outcome: "failed", message: this.messages.get(name)?.trim() ?? ending + this.tail };
  }
}
