// The library. Its types name only src/core, so the package's declarations need no other package's.
import type { App } from "./app/app.js";
import { UserError } from "./core/errors.js";
import type { SearchAnswer, SymbolKind } from "./core/plan.js";
import type { Judgement } from "./core/proof.js";
import { type ProofFlags, proofRequestOfFlags } from "./core/proof-options.js";

export type { Comparison, Difference, SurvivingMutant } from "./core/deep-findings.js";
export { type Notice, UserError } from "./core/errors.js";
export type { SearchAnswer, SearchResult, SymbolKind } from "./core/plan.js";
export type { EditedTest, LineRange, NotRun, TestSummary, Verdict } from "./core/proof.js";

export interface Options {
  /** Any folder of the checkout. The default is the current one. */
  directory?: string;
  /** A store's file or PostgreSQL URL, as `--db`. */
  db?: string;
  /** Where REPOPILOT_HOME, registries and toolchains are looked up. The default is `process.env`. */
  env?: Record<string, string | undefined>;
  onProgress?: (message: string) => void;
  signal?: AbortSignal;
}

/** With neither `revision` nor `patch`, the uncommitted changes are judged. The rest are the flags of `verify`. */
export interface VerifyOptions extends Options, ProofFlags {
  /** A commit, or a range `A..B`. */
  revision?: string;
  /** A diff against HEAD. */
  patch?: string | Uint8Array;
  allowWrite?: string[];
  sandbox?: "bubblewrap" | "docker" | "seatbelt";
  /** The `patch_sha256` of a patch whose `NEEDS_REVIEW` a person has settled. */
  accept?: string;
}

/** What `verify --json` prints, and the code that the command exits with. */
export interface Verification extends Judgement {
  schema_version: number;
  run_id: string;
  base_commit: string;
  patch_sha256: string;
  changed_files: string[];
  /** 0 if the patch may be accepted. */
  exit_code: number;
}

export interface SearchOptions extends Options {
  /** The default is 10. */
  limit?: number;
  /** One result for each file. */
  files?: boolean;
  /** Only these files, folders and globs, from the repository's root. */
  paths?: string[];
  kinds?: SymbolKind[];
}

async function inApp<T>({ directory = ".", db, env, onProgress, signal }: Options, use: (app: App) => Promise<T>) {
  signal?.throwIfAborted();
  const { openApp } = await import("./app/app.js");
  try {
    await using app = await openApp({ folder: directory, db, env, progress: onProgress, signal });
    return await use(app);
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  }
}

/** Judges a patch in the sandbox. A bad patch is a verdict; only a bad request is a `UserError`. */
export async function verify(options: VerifyOptions = {}): Promise<Verification> {
  const { checked, verifyOptions } = await import("./library/options.js");
  const { revision, patch, allowWrite, accept } = checked("verify", verifyOptions, options);
  const request = { revision, patch: patch === undefined ? undefined : Buffer.from(patch), allowWrite, accept };
  const { run, attempt } = await inApp(options, async (app) => {
    const { storeProofRequest } = await import("./app/proofs/requests.js");
    const proof = await storeProofRequest(app, proofRequestOfFlags(options));
    return (await import("./app/proofs/verify.js")).verify(app, { ...request, proof });
  });
  const { verdict, assurance, tests } = attempt;
  if (!verdict || !assurance || !tests) throw new Error(`Run ${run.run_id} ended without a verdict.`);
  return { ...attempt, verdict, assurance, tests, exit_code: run.exit_code };
}

/** Finds code in the checkout as it is now, and indexes what is new. It downloads nothing. */
export async function search(query: string, options: SearchOptions = {}): Promise<SearchAnswer> {
  const { checked, searchOptions } = await import("./library/options.js");
  if (typeof query !== "string") throw new UserError("bad-usage", "search takes its query first.", "Give it as text.");
  const { limit, files, paths, kinds } = checked("search", searchOptions, options);
  const { searchCode } = await import("./app/search/search.js");
  return inApp(options, (app) => searchCode(app, { query, limit, files, paths, kinds }));
}
