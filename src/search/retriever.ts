import { groupBy, once } from "../core/collections.js";
import type { Excerpt, Retriever } from "../core/plan.js";
import { isRegular, type Trees } from "../git/trees.js";
import { editableText } from "../patch/edits.js";
import { languageOf } from "../syntax/parse.js";
import { symbolsOf } from "../syntax/symbols.js";

const UNKNOWNS = [
  "Found by words alone: dynamic imports, reflection, plug-in registries and routing by strings are not seen.",
];

const wordsOf = (text: string) => (text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());

async function excerptsOf(trees: Trees, tree: string): Promise<Excerpt[]> {
  const files = [...(await trees.list(tree))].filter(([path, entry]) => isRegular(entry) && languageOf(path));
  const blobs = await trees.readBlobs(files.map(([, { oid }]) => oid));
  const excerpts: Excerpt[] = [];
  for (const [index, [path]] of files.entries()) {
    const text = editableText(blobs[index] ?? Buffer.alloc(0));
    const lines = text.split("\n");
    for (const { name, start_line, end_line } of await symbolsOf(path, text)) {
      excerpts.push({
        path,
        symbol: name,
        start_line,
        end_line,
        text: lines.slice(start_line - 1, end_line).join("\n"),
      });
    }
  }
  return excerpts;
}

/** BM25 over symbols, with their paths and names. */
function rank(excerpts: readonly Excerpt[], query: string): Excerpt[] {
  const documents = excerpts.map(({ path, symbol, text }) => wordsOf(`${path} ${symbol} ${symbol} ${text}`));
  const average = documents.reduce((sum, words) => sum + words.length, 0) / documents.length;
  const scores = documents.map(() => 0);
  for (const term of new Set(wordsOf(query))) {
    const counts = documents.map((words) => words.filter((word) => word === term).length);
    const rarity = Math.log(1 + documents.length / (0.5 + counts.filter(Boolean).length));
    counts.forEach((count, index) => {
      scores[index] =
        (scores[index] ?? 0) + (rarity * count) / (count + 0.3 + (0.9 * (documents[index]?.length ?? 0)) / average);
    });
  }
  const scored = excerpts.map((excerpt, index) => ({ excerpt, score: scores[index] ?? 0 }));
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ excerpt }) => excerpt);
}

export function retrieverOf(trees: Trees, tree: string): Retriever {
  const excerpts = once(() => excerptsOf(trees, tree));
  return {
    async plan(task) {
      const byFile = groupBy(rank(await excerpts(), task).slice(0, 12), ({ path }) => path);
      const files = [...byFile].map(([path, [best]]) => ({
        path,
        reasons: [`${best?.symbol} shares words with the task`],
      }));
      return { files, unknowns: UNKNOWNS };
    },
    search: async (query, limit) => rank(await excerpts(), query).slice(0, limit),
    context: async ({ task, failure = "", limit }) => rank(await excerpts(), `${task} ${failure}`).slice(0, limit),
  };
}
