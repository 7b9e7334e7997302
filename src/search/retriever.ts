import { unique } from "../core/collections.js";
import { type Notice, UserError } from "../core/errors.js";
import type { Retriever } from "../core/plan.js";
import { clip } from "../core/text.js";
import type { Trees } from "../git/trees.js";
import { StoreUnavailable } from "../store/errors.js";
import type { CodeIndex } from "./code-index.js";
import { chooseContext } from "./context.js";
import { type Embedding, nearestPlaces } from "./embeddings/vectors.js";
import { packExcerpts } from "./excerpts.js";
import type { Place } from "./indexed-file.js";
import type { Parse } from "./parsing.js";
import { type Ranking, rank } from "./rank.js";

/** What one search works with. */
export interface Searching {
  index: CodeIndex;
  parse: Parse;
  /** Undefined if embeddings are off. A `UserError` says why they cannot be used. */
  embedding(): Embedding | undefined;
  signal: AbortSignal;
}

const MAX_QUERY_CHARACTERS = 30_000;
const MAX_FAILURE_CHARACTERS = 4000;
const PLANNED_FILES = 8;
const CONTEXT_TOKENS = 12_000;
const STATIC_GRAPH =
  "Imports are read statically: dynamic imports, reflection, dependency injection, plug-in registries and routing by strings are not seen.";

/** Whatever keeps embeddings from being used becomes a warning, and the other signals answer alone. */
export async function rankFor(
  searching: Searching,
  query: string,
  allows: (place: Place) => boolean = () => true,
): Promise<{ ranking: Ranking; warnings: Notice[] }> {
  const text = clip(query, MAX_QUERY_CHARACTERS);
  try {
    const chosen = searching.embedding();
    const near = chosen && (await nearestPlaces(searching, chosen, { text, allows }));
    return { ranking: rank(searching, text, near), warnings: [] };
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof StoreUnavailable) throw error;
    const warning = { ...error.notice, message: `Searched without embeddings. ${error.message}` };
    return { ranking: rank(searching, text), warnings: [warning] };
  }
}

export function retrieverOf(searching: Searching, trees: Trees): Retriever {
  return {
    async plan(task) {
      const { ranking, warnings } = await rankFor(searching, task);
      const best = await ranking.best({ limit: PLANNED_FILES, oneEachFile: true });
      const files = best.map((place) => ({ path: place.file.path, reasons: ranking.reasonsFor(place) }));
      const unmatched = files.length === 0 ? ["No file matches the task's words."] : [];
      return { files, unknowns: unique([...unmatched, STATIC_GRAPH, ...warnings.map(({ message }) => message)]) };
    },
    async context({ task, failure, limit, tokens = CONTEXT_TOKENS }) {
      // Fenced, so that it weighs as a pasted log does.
      const query = failure ? `${task}\n\`\`\`\n${clip(failure, MAX_FAILURE_CHARACTERS)}\n\`\`\`` : task;
      const { ranking } = await rankFor(searching, query);
      return packExcerpts(trees, await chooseContext({ ...searching, ranking }, limit, failure), tokens);
    },
    async search(query, limit) {
      const { ranking } = await rankFor(searching, query);
      return packExcerpts(trees, await ranking.best({ limit }), CONTEXT_TOKENS);
    },
  };
}
