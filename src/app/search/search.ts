import { isAbsolute, relative } from "node:path";
import { UserError } from "../../core/errors.js";
import { leavesRoot, pathMatcher } from "../../core/paths.js";
import type { IndexReport, Retriever, SearchAnswer, SymbolKind } from "../../core/plan.js";
import type { RunSpec } from "../../core/run.js";
import { openCheckout } from "../../git/checkout.js";
import { Trees } from "../../git/trees.js";
import type { CodeIndex } from "../../search/code-index.js";
import { embedFiles } from "../../search/embeddings/vectors.js";
import type { KnownFile, Place } from "../../search/indexed-file.js";
import { parseFiles, parserOf } from "../../search/parsing.js";
import { rankFor, retrieverOf } from "../../search/retriever.js";
import type { App } from "../app.js";
import { openEmbedding } from "./embeddings.js";
import { currentIndex, indexingOf, indexOfTree, indexOfWorkingTree, openParser } from "./warm-index.js";

/** These matter only when REPOPILOT_EMBEDDINGS_URL names an endpoint. */
interface EndpointGrants {
  /** Allows sending text to it. */
  allowLiveProvider?: boolean;
  /** Allows one that is not on loopback, and so may cost money. */
  unmetered?: boolean;
}

export interface SearchRequest extends EndpointGrants {
  query: string;
  /** Default 10. */
  limit?: number;
  /** One result for each file. */
  files?: boolean;
  /** Only these files, folders and globs, from the repository's root. */
  paths?: readonly string[];
  /** Only these types of symbol. A function or a method may be async. */
  kinds?: readonly SymbolKind[];
}

export interface IndexOptions extends EndpointGrants {
  /** Default true. */
  embeddings?: boolean;
}

const grantsOf = ({ allowLiveProvider, unmetered }: EndpointGrants) => ({
  live_provider: allowLiveProvider,
  unmetered,
});

function filterOf(root: string, { files }: CodeIndex, { paths = [], kinds = [] }: SearchRequest) {
  const patterns = paths.map((path) => (isAbsolute(path) ? relative(root, path) : path));
  const outside = patterns.findIndex(leavesRoot);
  if (outside >= 0) {
    const hint = "Give a file, folder or glob from its root.";
    throw new UserError("bad-usage", `The path "${paths[outside]}" is not inside the repository.`, hint);
  }
  const matches = pathMatcher(patterns);
  const inPaths = files.map(({ path }) => patterns.length === 0 || matches(path));
  const wanted = new Set(kinds.flatMap((kind) => [kind, `async_${kind}`]));
  const message = `No indexed file is in ${paths.join(", ")}.`;
  const unmatched = { code: "no-such-path", message, hint: "A path starts from the repository's root." };
  const within = ({ id }: KnownFile) => inPaths[id] === true;
  return {
    within,
    allows: ({ file, chunk }: Place) => within(file) && (wanted.size === 0 || wanted.has(chunk.kind)),
    warnings: paths.length > 0 && !inPaths.includes(true) ? [unmatched] : [],
  };
}

/** Searches the checkout in `app.folder` as it is now, indexing what is new. It never embeds code or downloads. */
export async function searchCode(app: App, request: SearchRequest): Promise<SearchAnswer> {
  const { query, limit = 10, files: oneEachFile } = request;
  if (query.trim() === "") throw new UserError("bad-usage", "The query is empty.", "Say what to look for.");
  if (!Number.isInteger(limit) || limit < 1) {
    throw new UserError("bad-usage", `The limit is ${limit}.`, "It must be a whole number, 1 or more.");
  }
  const { root, index } = await currentIndex(app);
  const { within, allows, warnings: ofFilter } = filterOf(root, index, request);
  await using parser = openParser(app, index);
  const searching = {
    index,
    parse: parser.parse,
    embedding: () => openEmbedding(app, grantsOf(request)),
    signal: app.signal,
  };
  const { ranking, warnings } = await rankFor(searching, query, allows);
  const results = (await ranking.best({ limit, oneEachFile, within, allows })).map((place) => ({
    path: place.file.path,
    symbol: place.chunk.name,
    kind: place.chunk.kind,
    start_line: place.chunk.start_line,
    end_line: place.chunk.end_line,
    score: Number(place.score.toPrecision(4)),
    reasons: ranking.reasonsFor(place),
  }));
  return { results, warnings: [...ofFilter, ...warnings] };
}

/** Indexes the checkout in `app.folder` as it is now, and embeds what has no vector yet. */
export async function indexRepository(app: App, options: IndexOptions = {}): Promise<IndexReport> {
  const embedding = options.embeddings === false ? undefined : openEmbedding(app, grantsOf(options));
  await using trees = await Trees.open(await openCheckout(app.folder), app.temporaryRoot);
  const index = await indexOfWorkingTree(app, trees);
  const indexing = indexingOf(app, trees);
  const { files, read } = await parseFiles(index, index.files, indexing);
  const chunks = files.flatMap((file) => file.chunks);
  const embedded = embedding && (await embedFiles(files, embedding, indexing));
  return {
    files: index.files.length,
    parsed: Math.max(index.read, read),
    symbols: chunks.filter(({ name }) => name !== "").length,
    chunks: chunks.length,
    commits: index.history.commits.length,
    skipped: index.skipped,
    embeddings: embedded ?? null,
  };
}

export async function openRetriever(
  app: App,
  trees: Trees,
  tree: string,
  { base, grants }: Pick<RunSpec, "base" | "grants">,
): Promise<Retriever> {
  const index = await indexOfTree(app, trees, { tree, head: base.commit });
  const parse = parserOf(index, indexingOf(app, trees));
  return retrieverOf({ index, parse, embedding: () => openEmbedding(app, grants), signal: app.signal }, trees);
}
