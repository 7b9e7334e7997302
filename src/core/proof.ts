import type { Comparison, Difference, MutantCounts, SurvivingMutant } from "./deep-findings.js";
import type { Notice } from "./errors.js";
import type { Evidence } from "./evidence.js";
import type { ProofRequest } from "./proof-options.js";

export const VERDICT_EXIT_CODES = {
  REFUSED: 4,
  INCONCLUSIVE: 2,
  FAIL: 1,
  NEEDS_REVIEW: 3,
  PASS_WITH_PRE_EXISTING_FAILURES: 0,
  PASS: 0,
  NO_REGRESSION: 0,
} as const;

export type Verdict = keyof typeof VERDICT_EXIT_CODES;

export const VERDICT_MEANINGS: Record<Verdict, string> = {
  REFUSED: "The patch was not run.",
  INCONCLUSIVE: "There is not enough evidence to judge the patch.",
  FAIL: "The tests show that the patch is not right.",
  NEEDS_REVIEW: "Tests cannot settle this patch. A person must read it.",
  PASS_WITH_PRE_EXISTING_FAILURES: "Something is fixed. Other tests fail with or without the patch.",
  PASS: "Something is fixed, and nothing is broken.",
  NO_REGRESSION: "Nothing is broken, and no test shows a fix.",
};

export interface TestSummary {
  fixed: string[];
  /** The fixed tests that merely could not load on the base. */
  new_api: string[];
  broken: string[];
  pre_existing: string[];
  flaky: string[];
  passed_count: number;
}

/** Lines of the patched file, both ends included. */
export interface LineRange {
  path: string;
  start_line: number;
  end_line: number;
}

/** What `--deep` found. It never changes the verdict. */
export interface Depth {
  /** Source hunks that can be reverted without any test noticing. */
  unproven: LineRange[];
  /** Changed source lines that no test runs. Left out if coverage could not be measured. */
  unrun?: LineRange[];
  /** Hunks that the time budget did not reach. */
  not_reached: LineRange[];
  /** The smallest inputs found on which the old and the new code disagree, new errors first. */
  differences?: Difference[];
  /** Each changed function, and what came of calling it on both sides. */
  comparisons?: Comparison[];
  surviving_mutants?: SurvivingMutant[];
  mutants?: MutantCounts;
}

/** Something that was found and not run. */
export interface NotRun {
  what: string;
  why: string;
}

export const EDITS = ["removed", "weakened", "moved", "extended"] as const;

/** An existing test whose code or data the patch edits. */
export interface EditedTest {
  path: string;
  name: string;
  line: number;
  /** `extended` means that every assertion is kept or stricter. */
  change: (typeof EDITS)[number];
}

export const TOOL_ORIGINS = ["machine", "conda-forge", "image"] as const;

/** What the tests ran on. */
export interface EnvironmentRecord {
  /** Toolchains and servers. The version of one from an image is the image's name. */
  tools: { name: string; version: string; origin: (typeof TOOL_ORIGINS)[number] }[];
  /** Set if dependencies were resolved as of this time, and not today's. */
  dependencies_as_of?: string;
}

export interface Judgement extends Partial<Depth> {
  /** Left out when no test ran. */
  environment?: EnvironmentRecord;
  verdict: Verdict;
  assurance: "ASSURANCE_FULL" | "ASSURANCE_PARTIAL" | "ASSURANCE_NONE";
  reasons: Notice[];
  warnings: Notice[];
  tests: TestSummary;
  not_run: NotRun[];
  edited_tests: EditedTest[];
}

export interface Proof {
  judgement: Judgement;
  /** Left out when no test ran. */
  evidence?: Evidence;
}

/** What a report is written from. The judgement's fields are null until there is one. */
export interface Reportable extends Pick<Judgement, "reasons" | "warnings" | "not_run" | "edited_tests" | keyof Depth> {
  verdict: Verdict | null;
  assurance: Judgement["assurance"] | null;
  tests: TestSummary | null;
  base_commit: string;
  patch_sha256: string;
  changed_files: string[];
  accepted_at?: string;
  judged?: string;
}

/** A request as a run stores it, with its defaults. */
export interface ProofOptions extends Omit<ProofRequest, "require_fix" | "hidden_tests"> {
  expect_fix: string[];
  /** `if-failing` requires a fix when the baseline has failing tests. */
  require_fix: boolean | "if-failing";
  allow_new_dependencies: boolean;
  /** Names the stored files of `--hidden-tests`. */
  hidden_tests_sha256?: string;
}

/** Where a list is cut short, what was lost must come before what was added. */
export function worstFirst(edited: readonly EditedTest[]): EditedTest[] {
  return edited.toSorted((a, b) => EDITS.indexOf(a.change) - EDITS.indexOf(b.change));
}

export function isLoss({ change }: EditedTest): boolean {
  return change === "removed" || change === "weakened";
}

export function isAccepting(verdict: Verdict): boolean {
  return VERDICT_EXIT_CODES[verdict] === 0;
}

/** The judgement of a patch for which no test ran. */
export function withoutTests(verdict: "REFUSED" | "INCONCLUSIVE", reasons: Notice[]): Judgement {
  const tests = { fixed: [], new_api: [], broken: [], pre_existing: [], flaky: [], passed_count: 0 };
  return { verdict, assurance: "ASSURANCE_NONE", reasons, warnings: [], tests, not_run: [], edited_tests: [] };
}
