// The test that --reproduce kept is part of every patch, and no implementer can change it.
import type { Offer, PatchRequest } from "../agents/agent.js";
import { decode, listed } from "../core/text.js";
import { patchedTree, type StepContext } from "./step.js";

/** The first patch starts from the test, as a correction starts from the patch before it. */
export async function withReproduction({ run, workspace }: StepContext, request: PatchRequest): Promise<PatchRequest> {
  const { reproduction } = run;
  if (!reproduction) return request;
  const { patch_sha256, changed_files, tests, output } = reproduction;
  const frozen = `These files hold a test of the task, and any change of yours to them is dropped: ${listed(changed_files, 20)}.`;
  const start = async () => ({
    diff: decode(await workspace.store.blobs.get(patch_sha256)),
    tree: await patchedTree(workspace, reproduction),
    patch_sha256,
    changed_files,
    objections: ["It only adds the test, which fails. Now carry out the task."],
    test_output: output,
  });
  return {
    ...request,
    invariants: [...(request.invariants ?? []), frozen],
    expect_fix: [...request.expect_fix, ...tests],
    previous: request.previous ?? (await start()),
  };
}

export async function withFrozenTests({ run: { reproduction }, workspace }: StepContext, offer: Offer): Promise<Offer> {
  if (!reproduction || offer.kind !== "patch") return offer;
  const { trees, base } = workspace;
  const changes = await trees.changes(base, await patchedTree(workspace, reproduction));
  return {
    ...offer,
    tree: await trees.withEntries(
      offer.tree,
      changes.map(({ path, after }) => [path, after]),
    ),
  };
}
