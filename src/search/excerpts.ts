// Turns places into exact text, within a budget.
import { unique } from "../core/collections.js";
import type { Excerpt } from "../core/plan.js";
import { escapeRegExp } from "../core/text.js";
import type { Trees } from "../git/trees.js";
import { editableText } from "../patch/edits.js";
import type { Candidate } from "./context.js";

const CHARACTERS_IN_A_TOKEN = 4;

/** A symbol is shown whole unless it would take a third of the budget. Then a class gives its head, and others their start. */
function excerptOf({ file, chunk }: Candidate, lines: readonly string[], most: number): Excerpt {
  const own = lines.slice(chunk.first_line - 1, chunk.end_line);
  let size = 0;
  const overflow = own.findIndex((line) => {
    size += line.length + 1;
    return size > most;
  });
  const member = file.chunks.find(({ first_line }) => first_line > chunk.start_line && first_line <= chunk.end_line);
  const head = chunk.kind === "class" && member ? member.first_line - chunk.first_line : own.length;
  const shown = overflow < 0 ? own : own.slice(0, Math.min(head, overflow));
  const start_line = chunk.first_line;
  return {
    path: file.path,
    symbol: chunk.name,
    start_line,
    end_line: start_line + shown.length - 1,
    text: shown.join("\n"),
  };
}

const covers = (outer: Excerpt, inner: Excerpt) =>
  outer.path === inner.path && outer.start_line <= inner.start_line && inner.end_line <= outer.end_line;
const sizeOf = (excerpts: readonly Excerpt[]) => excerpts.reduce((sum, { text }) => sum + text.length, 0);

/** Takes the candidates in order while they fit. One that covers earlier ones takes the place of the first of them. */
export async function packExcerpts(trees: Trees, candidates: readonly Candidate[], tokens: number): Promise<Excerpt[]> {
  const budget = tokens * CHARACTERS_IN_A_TOKEN;
  const oids = unique(candidates.map(({ file }) => file.blob.oid));
  const contents = await trees.readBlobs(oids);
  const linesOf = new Map(contents.map((bytes, at) => [oids[at], editableText(bytes).split("\n")]));
  let packed: Excerpt[] = [];
  for (const candidate of candidates) {
    const excerpt = excerptOf(candidate, linesOf.get(candidate.file.blob.oid) ?? [], budget / 3);
    const { mustHold } = candidate;
    if (mustHold && !new RegExp(`(?<!\\w)${escapeRegExp(mustHold)}(?!\\w)`).test(excerpt.text)) continue;
    if (excerpt.text === "" || packed.some((earlier) => covers(earlier, excerpt))) continue;
    const replaced = packed.map((earlier) => (covers(excerpt, earlier) ? excerpt : earlier));
    const next = [...new Set([...replaced, excerpt])];
    if (sizeOf(next) <= budget) packed = next;
  }
  return packed;
}
