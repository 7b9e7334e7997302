// Whether the tests notice an edit of the patched code.
import type { Suite, TestResult } from "../../core/evidence.js";
import type { TestSummary } from "../../core/proof.js";
import type { Selection } from "../../project/runner.js";
import { lookupIn, selectionOf } from "../outcomes.js";
import { inSession, type PreparedProject, runTests } from "../run-suite.js";

/** The tests that pass steadily with the patch, and so can notice something. */
export class Witnesses {
  private readonly passing: TestResult[];
  /** The fixed tests, and those that have noticed an edit. They run first. */
  private readonly likely: Set<string>;
  /** Stopping at the first failure could stop at one that has nothing to do with the edit. */
  private readonly bail: boolean;

  constructor(
    private readonly patched: string,
    whole: Suite,
    { flaky, fixed, pre_existing }: TestSummary,
  ) {
    this.passing = whole.tests.filter(({ id, outcome }) => outcome === "passed" && !flaky.includes(id));
    this.likely = new Set(fixed);
    this.bail = pre_existing.length + flaky.length === 0;
  }

  /** Whether any of them no longer passes when a file has this content. Code that cannot compile is noticed too. */
  async notice(prepared: PreparedProject, path: string, content: Buffer | undefined): Promise<boolean> {
    const tree = await prepared.trees.withFiles(this.patched, new Map([[path, content]]));
    const likely = this.passing.filter(({ id }) => this.likely.has(id));
    // In one copy, so that the edit is compiled once.
    const [noticed] = await inSession(prepared, tree, async (session) => {
      const loses = async (tests: TestResult[], selection?: Selection) => {
        const report = await runTests(prepared, session, selection, { bail: this.bail });
        if (!report) return true;
        const now = lookupIn(report);
        const witness = tests.find((test) => now(test).outcome === "failed" && !now(test).loadError);
        if (witness) this.likely.add(witness.id);
        return tests.some((test) => now(test).outcome !== "passed");
      };
      return (likely.length > 0 && (await loses(likely, selectionOf(likely)))) || loses(this.passing);
    });
    return noticed;
  }
}
