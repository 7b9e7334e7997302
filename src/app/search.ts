import { UserError } from "../core/errors.js";
import { pathMatcher } from "../core/paths.js";
import type { IndexReport, Retriever, SearchAnswer, SymbolKind } from "../core/plan.js";
import type { RunSpec } from "../core/run.js";
import type { Trees } from "../git/trees.js";
import { snapshotWorkingTree } from "../git/working-tree.js";
import { retrieverOf } from "../search/retriever.js";
import type { App } from "./app.js";
import { openTrees } from "./workspace.js";

export interface SearchRequest {
  query: string;
  /** Default 10. */
  limit?: number;
  /** One result for each file. */
  files?: boolean;
  /** Only these files, folders and globs, from the repository's root. */
  paths?: readonly string[];
  /** Only these types of symbol. */
  kinds?: readonly SymbolKind[];
  /** Allows sending the query to an embeddings endpoint. */
  allowLiveProvider?: boolean;
}

export interface IndexOptions {
  /** Default true. */
  embeddings?: boolean;
  /** Allows sending code to an embeddings endpoint. */
  allowLiveProvider?: boolean;
}

/** Searches the checkout in `app.folder` as it is now, indexing what is new. */
export async function searchCode(app: App, request: SearchRequest): Promise<SearchAnswer> {
  const { query, limit = 10, files, paths = [], kinds = [] } = request;
  if (query.trim() === "") throw new UserError("bad-usage", "The query is empty.", "Say what to look for.");
  await using trees = await openTrees(app);
  const inPaths = pathMatcher(paths.length > 0 ? paths : ["."]);
  const found = (await retrieverOf(trees, await snapshotWorkingTree(trees)).search(query, 1000))
    .map(({ text: _, ...place }, rank) => ({ ...place, kind: "function" as const, score: 1 / (1 + rank) }))
    .filter(({ path, kind }) => inPaths(path) && (kinds.length === 0 || kinds.includes(kind)))
    .filter(({ path }, index, all) => !files || all.findIndex((other) => other.path === path) === index);
  return { results: found.slice(0, limit).map((each) => ({ ...each, reasons: ["shares words"] })), warnings: [] };
}

export async function indexRepository(app: App, _options: IndexOptions = {}): Promise<IndexReport> {
  await using trees = await openTrees(app);
  const { size } = await trees.list(await snapshotWorkingTree(trees));
  return { files: size, parsed: 0, symbols: 0, chunks: 0, commits: 0, skipped: {}, embeddings: null };
}

export async function openRetriever(
  _app: App,
  trees: Trees,
  tree: string,
  _spec: Pick<RunSpec, "base" | "grants">,
): Promise<Retriever> {
  return retrieverOf(trees, tree);
}
