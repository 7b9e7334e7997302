import type { Notice } from "./errors.js";

/** Where a task probably lives, found offline. */
export interface Plan {
  files: { path: string; reasons: string[] }[];
  unknowns: string[];
}

/** A model's reading of a task. */
export interface Analysis {
  summary: string;
  target_files: string[];
  symbols: string[];
  changes: string[];
  uncertainties: string[];
}

/** A piece of code that a model is shown. */
export interface Excerpt {
  path: string;
  symbol: string;
  start_line: number;
  end_line: number;
  text: string;
}

export interface Retrieval {
  task: string;
  /** Test output of the last attempt. */
  failure?: string;
  /** How many search results to start from. */
  limit: number;
  /** The most that the excerpts may hold. Default 12,000. */
  tokens?: number;
}

/** Finds code in one pinned tree. */
export interface Retriever {
  plan(task: string): Promise<Plan>;
  context(retrieval: Retrieval): Promise<Excerpt[]>;
  /** The best matches alone, without their callers and tests. */
  search(query: string, limit: number): Promise<Excerpt[]>;
}

/** `class` is any type, `code` is source outside every symbol, and `text` is a part of a file with no grammar. */
export const SYMBOL_KINDS = ["class", "function", "method", "async_function", "async_method", "code", "text"] as const;

export type SymbolKind = (typeof SYMBOL_KINDS)[number];

export interface SearchResult {
  path: string;
  /** With the names of the symbols around it, joined by dots. Empty for `code` and `text`. */
  symbol: string;
  kind: SymbolKind;
  start_line: number;
  end_line: number;
  /** Compares results of one query only. */
  score: number;
  reasons: string[];
}

export interface SearchAnswer {
  results: SearchResult[];
  /** Such as that it ran without embeddings. */
  warnings: Notice[];
}

export interface IndexReport {
  files: number;
  /** The files that were not in the store yet. */
  parsed: number;
  symbols: number;
  chunks: number;
  commits: number;
  /** Files left out, by cause. */
  skipped: Record<string, number>;
  /** `added` of the `vectors` were made by this call. */
  embeddings: { model: string; vectors: number; added: number } | null;
}
