// What `go test -json` prints, gathered as it comes.
import { z } from "zod";
import type { Outcome } from "../../../core/evidence.js";
import { jsonOf } from "../../../core/text.js";
import type { SuiteProgress } from "../../../project/results/progress.js";
import { MESSAGE_LIMIT } from "../../../project/results/reports.js";

const event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});
const OUTCOMES: Record<string, Outcome> = { pass: "passed", fail: "failed", skip: "skipped" };

export interface GoTest {
  /** Left out while it runs. */
  outcome?: Outcome;
  isPaused?: boolean;
  output: string;
}

export interface GoPackage {
  outcome?: Outcome;
  tests: Map<string, GoTest>;
  /** What it printed outside any test. */
  output: string;
  /** The test program printed its last line, so it neither crashed nor was ended early. */
  reachedEnd: boolean;
  /** Set if it did not compile. Before Go 1.24 this is empty, and the compiler's words go to stderr. */
  buildOutput?: string;
}

/** A panic names its cause first, and a test that logs much says last why it failed. */
function appended(kept: string, more: string): string {
  const isTrace = /^(panic|fatal error): /m.test(kept);
  return isTrace ? (kept + more).slice(0, MESSAGE_LIMIT) : (kept + more).slice(-MESSAGE_LIMIT / 2);
}

export class GoEvents {
  readonly packages = new Map<string, GoPackage>();
  private readonly builds = new Map<string, string>();
  private readonly running = new Set<string>();
  private done = 0;

  get progress(): SuiteProgress {
    return { done: this.done, running: [...this.running] };
  }

  add(line: string): void {
    const each = event.safeParse(jsonOf(line)).data;
    if (!each) {
      const unbuilt = /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(line)?.[1];
      if (unbuilt) Object.assign(this.packageOf(unbuilt), { outcome: "failed", buildOutput: "" });
    } else if (each.ImportPath) {
      this.builds.set(
        each.ImportPath,
        `${this.builds.get(each.ImportPath) ?? ""}${each.Output ?? ""}`.slice(0, MESSAGE_LIMIT),
      );
    } else if (each.Package) {
      (each.Test ? this.addToTest : this.addToPackage).call(this, this.packageOf(each.Package), each);
    }
  }

  private addToPackage(found: GoPackage, { Action, Output = "", FailedBuild }: z.infer<typeof event>): void {
    found.output = appended(found.output, Output);
    found.reachedEnd ||= /^(PASS|FAIL)\n$/.test(Output);
    found.outcome = OUTCOMES[Action] ?? found.outcome;
    if (found.outcome) for (const name of found.tests.keys()) this.running.delete(name);
    if (FailedBuild || /\[(build|setup) failed\]/.test(Output))
      found.buildOutput = this.builds.get(FailedBuild ?? "") ?? "";
  }

  private addToTest(found: GoPackage, { Action, Test = "", Output = "" }: z.infer<typeof event>): void {
    const test = found.tests.get(Test) ?? { output: "" };
    found.tests.set(Test, test);
    // A test can print a line that reads as its own pass, but cannot take back its failure.
    if (test.outcome !== "failed") test.outcome = OUTCOMES[Action] ?? test.outcome;
    if (Action === "run" || Action === "cont") this.running.add(Test);
    else if (Action !== "output") this.running.delete(Test);
    if (Action in OUTCOMES) this.done++;
    if (Action === "pause" || Action === "cont") test.isPaused = Action === "pause";
    test.output = test.outcome === "passed" ? "" : appended(test.output, Output.startsWith("=== ") ? "" : Output);
  }

  private packageOf(path: string): GoPackage {
    const found = this.packages.get(path) ?? { tests: new Map(), output: "", reachedEnd: false };
    this.packages.set(path, found);
    return found;
  }
}
