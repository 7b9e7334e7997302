import type { Node } from "web-tree-sitter";
import { languageOf, withSyntax } from "./parse.js";

export interface CodeSymbol {
  /** With the names of the symbols around it, joined by dots. */
  name: string;
  kind: "class" | "function" | "method";
  start_line: number;
  end_line: number;
}

const CLASSES = ["class_definition", "class_declaration"];
const FUNCTIONS = ["function_definition", "function_declaration", "method_definition"];

export async function symbolsOf(path: string, text: string): Promise<CodeSymbol[]> {
  const language = languageOf(path);
  if (!language) return [];
  return withSyntax(language, text, (root) => root.descendantsOfType([...CLASSES, ...FUNCTIONS]).map(describe));
}

function describe(node: Node): CodeSymbol {
  const chain: Node[] = [];
  for (let at: Node | null = node; at; at = at.parent) {
    if (CLASSES.includes(at.type) || FUNCTIONS.includes(at.type)) chain.unshift(at);
  }
  const inClass = CLASSES.includes(chain.at(-2)?.type ?? "");
  return {
    name: chain.map((each) => each.childForFieldName("name")?.text ?? "").join("."),
    kind: CLASSES.includes(node.type) ? "class" : inClass ? "method" : "function",
    start_line: node.startPosition.row + 1,
    end_line: node.endPosition.row + 1,
  };
}
