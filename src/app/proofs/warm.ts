import type { Base } from "../../core/run.js";
import { runBaseline } from "../../proof/prove.js";
import type { App } from "../app.js";
import { openTrees, proofContextOf, treeOfBase } from "../runs/workspace.js";
import { proofOptions } from "./requests.js";

/** Does now what a later proof on this base would have to wait for. */
export async function warmBaseline(app: App, base: Base): Promise<void> {
  await using trees = await openTrees(app);
  const tree = await treeOfBase(app, trees, base);
  trees.setBase(base.commit);
  await runBaseline(await proofContextOf(app, trees, { base, proof: proofOptions() }), tree, { needsMap: true });
}
