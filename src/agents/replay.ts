import { z } from "zod";
import { parseJson } from "../core/documents.js";
import { sha256 } from "../core/hash.js";
import type { Trees } from "../git/trees.js";
import type { Edit } from "../patch/edits.js";
import type { Offer } from "./agent.js";
import { proposalOfEdits } from "./edits.js";

const replayDocument = {
  schema: z.strictObject({
    schema: z.literal("repo-ai.replay/1"),
    label: z.string().default("A replayed proposal"),
    edits: z.array(
      z.strictObject({
        path: z.string().min(1),
        /** Null for a new file. */
        before_sha256: z
          .string()
          .regex(/^[0-9a-f]{64}$/i, "must be 64 hexadecimal digits, or null for a new file")
          .toLowerCase()
          .nullish(),
        /** Null deletes the file. */
        after: z.string().nullable(),
      }),
    ),
  }),
  code: "bad-replay",
  hint: 'A proposal is {"schema": "repo-ai.replay/1", "edits": [{"path", "before_sha256", "after"}]}.',
};

/** A proposal from a file, which exercises the whole pipeline without a model. */
export async function readReplay(trees: Trees, tree: string, name: string, bytes: Uint8Array): Promise<Offer> {
  const { label, edits } = parseJson(replayDocument, name, bytes);
  for (const { path, before_sha256 } of edits) {
    const current = await trees.read(tree, path);
    if (!before_sha256 || (current && sha256(current) === before_sha256)) continue;
    const hint = current
      ? `Its SHA-256 in the base is ${sha256(current)}.`
      : "The base has no such file; a new one has null.";
    const refusal = {
      code: "does-not-apply",
      message: `${path} is not the file that the proposal was made for.`,
      hint,
    };
    return { kind: "refused", summary: label, refusal };
  }
  const toEdit = ({ path, before_sha256, after }: (typeof edits)[number]): Edit =>
    after === null ? { action: "delete", path } : { action: before_sha256 ? "write" : "create", path, content: after };
  return proposalOfEdits(trees, tree, edits.map(toEdit), label);
}
