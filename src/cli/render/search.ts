import type { Analysis, IndexReport, SearchAnswer, SearchResult } from "../../core/plan.js";
import { plural } from "../../core/text.js";
import { indent, inert, paint } from "../terminal.js";

function renderResult({ path, start_line, end_line, symbol, kind, reasons }: SearchResult): string {
  const place = paint("bold", inert(`${path}:${start_line}-${end_line}`));
  const what = symbol ? `  ${kind.replace("_", " ")} ${inert(symbol)}` : "";
  return `${place}${what}\n${indent(paint("dim", inert(reasons.join("; "))))}`;
}

export function renderAnswer({ results, warnings }: SearchAnswer): string {
  const found = results.length > 0 ? results.map(renderResult).join("\n") : "Nothing matches.";
  return [found, ...warnings.map(({ message, hint }) => paint("dim", inert(`${message} ${hint}`)))].join("\n\n");
}

export function renderIndexReport({ files, parsed, symbols, commits, skipped, embeddings }: IndexReport): string {
  const causes = Object.entries(skipped).map(([cause, number]) => `${number} ${cause}`);
  return [
    `Indexed ${plural(files, "file")} (${parsed} read now), ${plural(symbols, "symbol")} and ${plural(commits, "commit")}.`,
    causes.length > 0 && `Skipped: ${causes.join(", ")}.`,
    embeddings &&
      `Embedded ${plural(embeddings.vectors, "chunk")} (${embeddings.added} now) with ${inert(embeddings.model)}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function renderAnalysis({ summary, target_files, symbols, changes, uncertainties }: Analysis): string {
  const lists = Object.entries({ Files: target_files, Symbols: symbols, Changes: changes, Uncertain: uncertainties })
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => `${paint("bold", title)}\n${indent(inert(items.map((item) => `- ${item}`).join("\n")))}`);
  return [inert(summary), ...lists].join("\n\n");
}
