import type { Trees } from "../git/trees.js";
import { applyEdits, type Edit, EditError } from "../patch/edits.js";
import type { Offer } from "./agent.js";

export async function proposalOfEdits(
  trees: Trees,
  tree: string,
  edits: readonly Edit[],
  summary: string,
): Promise<Offer> {
  try {
    return { kind: "patch", summary, tree: await applyEdits(trees, tree, edits) };
  } catch (error) {
    if (!(error instanceof EditError)) throw error;
    const hint = "An edit names a file inside the repository, and a snippet that occurs in it exactly once.";
    return { kind: "refused", summary, refusal: { code: "does-not-apply", message: error.message, hint } };
  }
}
