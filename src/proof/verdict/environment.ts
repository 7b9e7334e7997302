// What a verdict says of the toolchains, services and dependencies that its tests ran on.
import type { Suite } from "../../core/evidence.js";
import { hasFailures } from "../../core/evidence.js";
import { isAccepting, type Judgement } from "../../core/proof.js";
import type { Environment } from "../../environments/environment.js";

/** `whole` is the suite with the whole patch. */
export function withEnvironment(
  judgement: Judgement,
  { record, warnings, missingServices }: Pick<Environment, "record" | "warnings" | "missingServices">,
  whole: Suite,
): Judgement {
  const all = [...judgement.warnings, ...warnings];
  const described = { ...judgement, environment: record, warnings: all };
  // Nobody knows what such a test would do with its server.
  if (missingServices && hasFailures(whole)) {
    const reasons = [missingServices, ...judgement.reasons];
    return { ...described, verdict: "INCONCLUSIVE", assurance: "ASSURANCE_NONE", reasons };
  }
  const noted = missingServices ? [...all, missingServices] : all;
  const isPartial = isAccepting(judgement.verdict) && noted.length > 0;
  return { ...described, warnings: noted, assurance: isPartial ? "ASSURANCE_PARTIAL" : judgement.assurance };
}
