// A blob as the parser cuts it. That is slow, so it is done only for the files that an answer needs.
import { sha256 } from "../core/hash.js";
import { editableText } from "../patch/edits.js";
import { type CodeSymbol, type Outline, outlineOf } from "../syntax/outline.js";
import type { LanguageName } from "../syntax/parse.js";
import { nameDeclaredIn } from "./declarations.js";
import { MAX_DOCUMENTS, type Postings, postingsOf } from "./postings.js";
import { declaredTerms, spellingsIn, termsIn } from "./terms.js";

/** A symbol, or some lines outside every symbol. */
export interface Chunk extends CodeSymbol {
  /** How many terms its own lines hold, without those of the symbols inside it. */
  length: number;
  /** Of its `gist`. */
  hash: string;
}

export interface Chunking {
  chunks: Chunk[];
  imports: string[];
  /** By chunk: its terms, and the `declaredTerms` of what it defines. */
  postings: Postings;
}

const WINDOW_LINES = 50;
const GIST_CHARACTERS = 1000;

/** The start of a chunk, which is what gets embedded. */
export function gist(lines: readonly string[], { name, first_line, end_line }: CodeSymbol): string {
  const start = lines.slice(first_line - 1, Math.min(end_line, first_line + WINDOW_LINES));
  const words = start.map((line) => line.slice(0, GIST_CHARACTERS).trim()).join(" ");
  return `${name} ${words.slice(0, GIST_CHARACTERS)}`;
}

export function ownName({ name }: CodeSymbol): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

/** The innermost. */
export function chunkAt({ chunks }: Chunking, line: number): Chunk | undefined {
  return chunks.findLast(({ first_line, end_line }) => first_line <= line && line <= end_line);
}

/** The symbols, then windows on the lines that they leave. `owners` gives each line's innermost piece, or -1. */
function cut(lines: readonly string[], symbols: readonly CodeSymbol[], kind: "code" | "text") {
  const pieces = [...symbols];
  const owners = new Int32Array(lines.length).fill(-1);
  for (const [index, { first_line, end_line }] of symbols.entries()) owners.fill(index, first_line - 1, end_line);
  const windowLines = Math.max(WINDOW_LINES, Math.ceil((4 * lines.length) / MAX_DOCUMENTS));
  let window: CodeSymbol | undefined;
  for (const [row, line] of lines.entries()) {
    if (owners[row] !== -1 || row + 1 >= (window?.start_line ?? 0) + windowLines) window = undefined;
    if (owners[row] !== -1 || line.trim() === "") continue;
    if (!window) {
      if (spellingsIn(line).length === 0) continue;
      window = { name: "", kind, first_line: row + 1, start_line: row + 1, end_line: row + 1 };
      pieces.push(window);
    }
    window.end_line = row + 1;
    owners[row] = pieces.length - 1;
  }
  return { pieces, owners };
}

async function outlineOrNone(language: LanguageName | undefined, text: string): Promise<Outline> {
  try {
    if (language) return await outlineOf(language, text);
  } catch (error) {
    // Nested too deeply for the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  return { symbols: [], imports: [] };
}

export async function chunkingOf(bytes: Buffer, language: LanguageName | undefined): Promise<Chunking> {
  const text = editableText(bytes);
  const lines = text.split("\n");
  const { symbols, imports } = await outlineOrNone(language, text);
  // Each symbol may bring a window after it, and postings can number only so many chunks.
  const { pieces, owners } = cut(lines, symbols.slice(0, MAX_DOCUMENTS / 4), language ? "code" : "text");

  const documents = pieces.map((piece) => (piece.name ? declaredTerms(ownName(piece)) : []));
  for (const [row, line] of lines.entries()) {
    const owner = owners[row] ?? -1;
    const document = documents[owner];
    if (!document) continue;
    // A constant is no symbol, but can be looked up.
    const name = language && pieces[owner]?.name === "" && nameDeclaredIn(line, language);
    if (name) document.push(...declaredTerms(name));
    for (const term of termsIn(line)) document.push(term);
  }
  return {
    chunks: pieces.map((piece, index) => ({
      ...piece,
      length: documents[index]?.length ?? 0,
      hash: sha256(gist(lines, piece)).slice(0, 16),
    })),
    imports,
    postings: postingsOf(documents),
  };
}
