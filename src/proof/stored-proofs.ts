// The same question about the same two trees is answered from the store.
import { posix } from "node:path";
import { wholeSuite } from "../core/evidence.js";
import { hashJson } from "../core/hash.js";
import type { Proof, ProofOptions } from "../core/proof.js";
import type { Store } from "../store/store.js";
import { cacheBaseline, suiteKey, whole } from "./baseline.js";
import type { Patch } from "./inspection.js";
import type { PreparedProjects } from "./prepare.js";

const TOPIC = "proof";

export interface Question {
  store: Store;
  patch: Patch;
  projects: PreparedProjects;
  options: ProofOptions;
}

function keyOf(
  { patch, projects, options }: Question,
  shortcuts: Pick<ProofOptions, "affected" | "fail_fast">,
): string {
  const { affected: _affected, fail_fast: _failFast, fresh: _fresh, ...rest } = options;
  const { baseline, proposed } = projects;
  return hashJson([
    // The build names this file by a hash of its code, so a later build never repeats an earlier one's mistake.
    posix.basename(import.meta.url),
    [
      suiteKey(whole(baseline), patch.base),
      suiteKey(whole(proposed), patch.patched),
      baseline.environment.key,
      proposed.environment.key,
    ],
    Object.entries(rest)
      .filter(([, value]) => value !== undefined)
      .sort(),
    [Boolean(shortcuts.affected), Boolean(shortcuts.fail_fast)],
  ]);
}

/** A proof that ran every test also answers a request to run fewer. */
export async function storedProof(question: Question): Promise<Proof | undefined> {
  const { store, options } = question;
  if (options.fresh) return undefined;
  return (await store.kept<Proof>(TOPIC, keyOf(question, {}))) ?? store.kept<Proof>(TOPIC, keyOf(question, options));
}

/** What chance or the machine may have decided is not kept. */
export async function storeProof(question: Question, proof: Proof): Promise<void> {
  const { store, projects, options } = question;
  const { judgement, evidence } = proof;
  const isSteady =
    judgement.verdict !== "INCONCLUSIVE" && judgement.tests.flaky.length + (judgement.not_reached?.length ?? 0) === 0;
  if (!evidence || !isSteady) return;
  await store.keep(TOPIC, keyOf(question, evidence.left_out ? options : {}), proof);
  const hasOwnIds = !projects.proposed.unstableIds?.length;
  const suite = wholeSuite(evidence.suites);
  if (!evidence.left_out && hasOwnIds && judgement.verdict !== "FAIL")
    await cacheBaseline(projects.proposed, store, { ...suite, uncompiled: undefined });
}
