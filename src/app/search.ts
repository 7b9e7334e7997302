import type { Retriever } from "../core/plan.js";
import type { RunSpec } from "../core/run.js";
import type { Trees } from "../git/trees.js";
import { retrieverOf } from "../search/retriever.js";
import type { App } from "./app.js";

export async function openRetriever(
  _app: App,
  trees: Trees,
  tree: string,
  _spec: Pick<RunSpec, "base" | "grants">,
): Promise<Retriever> {
  return retrieverOf(trees, tree);
}
