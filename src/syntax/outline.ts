import type { Node } from "web-tree-sitter";
import type { SymbolKind } from "../core/plan.js";
import { DEFINITIONS, type Definition } from "./definitions.js";
import { IMPORTS } from "./imports.js";
import { type LanguageName, withSyntax } from "./parse.js";

export interface CodeSymbol {
  /** With the names of the symbols around it, joined by dots. */
  name: string;
  kind: SymbolKind;
  /** Where the comments and decorators above it begin. */
  first_line: number;
  start_line: number;
  end_line: number;
}

export interface Outline {
  /** In the order in which they start, so an outer symbol comes before those inside it. */
  symbols: CodeSymbol[];
  imports: string[];
}

interface Scope {
  name: string;
  isType: boolean;
  endIndex: number;
}

const PREAMBLES = ["comment", "line_comment", "block_comment", "decorator", "attribute_item"];
const MAX_NAME_LENGTH = 200;

/** Some nodes end with their line break. */
function lastLineOf({ startPosition, endPosition: { row, column } }: Node): number {
  return column === 0 && row > startPosition.row ? row : row + 1;
}

function kindOf(node: Node, { form, owner, value = node }: Definition, outer: Scope | undefined): SymbolKind {
  if (form === "class") return "class";
  const kind = owner || outer?.isType ? "method" : "function";
  const isAsync = value.children.some(
    (child) =>
      child.type === "async" || (/^(modifier|function_modifiers)$/.test(child.type) && /\basync\b/.test(child.text)),
  );
  return isAsync ? `async_${kind}` : kind;
}

function startsItsLine(node: Node, text: string): boolean {
  const { column } = node.startPosition;
  return column < 200 && text.slice(node.startIndex - column, node.startIndex).trim() === "";
}

function read(root: Node, language: LanguageName, text: string): Outline {
  const [definitions, importers] = [DEFINITIONS[language], IMPORTS[language]];
  const symbols: CodeSymbol[] = [];
  const imports = new Set<string>();
  const scopes: Scope[] = [];
  /** From the last line of a run of comments and decorators to its first. */
  const preambles = new Map<number, number>();
  const types = new Set([...Object.keys(definitions), ...Object.keys(importers), ...PREAMBLES]);
  for (const node of root.descendantsOfType([...types])) {
    const { type } = node;
    const start_line = node.startPosition.row + 1;
    const first_line = preambles.get(start_line - 1) ?? start_line;
    if (PREAMBLES.includes(type) && startsItsLine(node, text)) preambles.set(lastLineOf(node), first_line);
    for (const name of importers[type]?.(node) ?? []) imports.add(name);
    const definition = definitions[type]?.(node);
    if (!definition) continue;
    while ((scopes.at(-1)?.endIndex ?? Infinity) <= node.startIndex) scopes.pop();
    const outer = scopes.at(-1);
    const name = [outer?.name, definition.owner, definition.name].filter(Boolean).join(".").slice(-MAX_NAME_LENGTH);
    scopes.push({ name, isType: definition.form !== "function", endIndex: node.endIndex });
    if (definition.form === "scope") continue;
    symbols.push({ name, kind: kindOf(node, definition, outer), first_line, start_line, end_line: lastLineOf(node) });
  }
  return { symbols, imports: [...imports] };
}

/** A syntax error loses only the symbols that it garbles. */
export function outlineOf(language: LanguageName, text: string): Promise<Outline> {
  return withSyntax(language, text, (root) => read(root, language, text));
}
