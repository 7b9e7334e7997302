import type { Node } from "web-tree-sitter";
import { syntaxOf } from "../../ecosystems/ecosystems.js";
import { languageOf, withSyntax } from "../../syntax/parse.js";
import type { SyntaxQueries } from "../../syntax/queries.js";

/** Undefined for a file that no grammar reads. `read` must return plain data. */
export async function readCode<T>(
  path: string,
  text: string,
  read: (root: Node, syntax: SyntaxQueries) => T,
): Promise<T | undefined> {
  const [grammar, syntax] = [languageOf(path), syntaxOf(path)];
  return grammar && syntax && withSyntax(grammar, text, (root) => read(root, syntax));
}
