// Which of the requirements that a person wrote down the evidence bears out.

import { z } from "zod";
import { namesTest, withoutParameters } from "../core/evidence.js";
import type { TestExplanation } from "./explanations.js";

export const requirementsDocument = {
  schema: z.strictObject({
    schema: z.literal("repo-ai.requirements/1"),
    requirements: z
      .array(
        z.strictObject({
          text: z.string().min(1),
          kind: z
            .string()
            .trim()
            .toLowerCase()
            .pipe(z.enum(["change", "preserve"]))
            .default("change"),
          tests: z.array(z.string().trim().min(1)).default([]),
        }),
      )
      .min(1),
  }),
  code: "bad-requirements",
  hint: 'The file is {"schema": "repo-ai.requirements/1", "requirements": [{"text", "kind": "change" or "preserve", "tests": [IDs]}]}.',
};

export type Requirement = z.infer<typeof requirementsDocument.schema>["requirements"][number];

export type RequirementStatus =
  | "VERIFIED_FAIL_TO_PASS"
  | "VERIFIED_PRESERVED"
  | "NOT_DISCRIMINATING"
  | "FAILING"
  | "MISSING_TEST"
  | "UNMAPPED"
  | "NOT_OBSERVED"
  | "UNVERIFIED_STALE"
  | "UNVERIFIED_INCONCLUSIVE";

export type Acceptance =
  "ACCEPTANCE_MAPPED_ALL" | "ACCEPTANCE_PARTIAL" | "ACCEPTANCE_UNMAPPED" | "STALE" | "INCONCLUSIVE";

/** The tests' explanations, or why there are none to go by. */
export type Observed = readonly TestExplanation[] | "STALE" | "INCONCLUSIVE";

export interface Covered extends Requirement {
  status: RequirementStatus;
  /** The IDs that its `tests` stand for. */
  matched: string[];
  detail?: string;
}

/** A whole ID, or a last segment that only one test has. The cases of one parametrised test count as that test. */
function resolve(name: string, explanations: readonly TestExplanation[]): TestExplanation[] | string {
  const exact = explanations.filter(({ id }) => id === name);
  if (exact.length > 0) return exact;
  const found = explanations.filter(({ id }) => namesTest(name, id));
  const byEnding = new Set(found.filter(({ id }) => !id.startsWith(name)).map(({ id }) => withoutParameters(id)));
  if (found.length === 0) return `No test is called ${name}.`;
  return byEnding.size > 1 ? `${byEnding.size} tests are called ${name}; give the whole ID.` : found;
}

function statusOf({ kind }: Requirement, tests: readonly TestExplanation[]): RequirementStatus {
  const has = (standing: TestExplanation["classification"]) =>
    tests.some(({ classification }) => classification === standing);
  if (has("NEW_FAILURE") || has("PRE_EXISTING_FAILURE")) return "FAILING";
  if (tests.some(({ patch }) => patch === "skipped" || patch === "missing")) return "NOT_OBSERVED";
  if (has("INCONCLUSIVE")) return "UNVERIFIED_INCONCLUSIVE";
  if (has("FIXED_IN_OBSERVED_SUITE")) return "VERIFIED_FAIL_TO_PASS";
  return kind === "preserve" ? "VERIFIED_PRESERVED" : "NOT_DISCRIMINATING";
}

function coverOne(requirement: Requirement, observed: Observed): Covered {
  const bare = { ...requirement, matched: [] };
  if (requirement.tests.length === 0) return { ...bare, status: "UNMAPPED" };
  if (typeof observed === "string") return { ...bare, status: `UNVERIFIED_${observed}` };
  const found = requirement.tests.map((name) => resolve(name, observed));
  const tests = found.flatMap((each) => (typeof each === "string" ? [] : each));
  const detail = found.find((each) => typeof each === "string");
  return {
    ...requirement,
    matched: tests.map(({ id }) => id),
    status: detail ? "MISSING_TEST" : statusOf(requirement, tests),
    detail,
  };
}

export function cover(
  requirements: readonly Requirement[],
  observed: Observed,
): { acceptance: Acceptance; requirements: Covered[] } {
  const covered = requirements.map((requirement) => coverOne(requirement, observed));
  const all = (prefix: string) => covered.every(({ status }) => status.startsWith(prefix));
  const mapping = all("VERIFIED")
    ? "ACCEPTANCE_MAPPED_ALL"
    : all("UNMAPPED")
      ? "ACCEPTANCE_UNMAPPED"
      : "ACCEPTANCE_PARTIAL";
  return { acceptance: typeof observed === "string" ? observed : mapping, requirements: covered };
}
