// How far a change to one file's code reaches, as its syntax tells.
import type { Node } from "web-tree-sitter";
import { calleeOf, isProse, lineOf } from "../../syntax/nodes.js";
import type { SyntaxQueries } from "../../syntax/queries.js";
import { readCode } from "../code/read-code.js";
import type { Lines } from "./test-map.js";

/** `functions` are those of the base that change or go. */
export type Difference = {
  functions: Lines[];
} /** Only functions, or nothing but comments. A head is a signature with its docstring. */ & (
  | { kind: "functions"; changesHeads: boolean }
  /** Imports, types, members or the heads that decorators read, which concern whatever loads the file. */
  | { kind: "declarations" }
  /** Code that runs when the file is loaded. */
  | { kind: "import-time" }
);

interface Parts {
  functions: (Lines & { head: string; code: string })[];
  /** All but those functions. */
  rest: string;
  /** The assignments and calls outside any function. */
  statements: string[];
}

function codeOf(node: Node, syntax: SyntaxQueries, instead?: (inner: Node) => string | undefined): string {
  if (syntax.kinds.comments.includes(node.type)) return "";
  const isLeaf = node.childCount === 0 || syntax.kinds.strings.includes(node.type);
  return (
    instead?.(node) ??
    (isLeaf ? `${node.text} ` : `(${node.children.map((child) => codeOf(child, syntax, instead)).join("")})`)
  );
}

/** `isNew` picks the names of functions that nothing can have used before. */
function partsOf(root: Node, syntax: SyntaxQueries, isNew: (name: string) => boolean): Parts | undefined {
  if (root.hasError) return undefined;
  const { functions, assignments, calls } = syntax.kinds;
  const parts: Parts = { functions: [], rest: "", statements: [] };
  const isFunction = (node: Node | null) => node !== null && functions.includes(node.type);
  const isDeclaration = (node: Node) => isFunction(node) || (calls.includes(node.type) && calleeOf(node) === "require");
  let statementEnd = 0;
  parts.rest = codeOf(root, syntax, (node) => {
    if (node.startIndex >= statementEnd && [...assignments, ...calls].includes(node.type) && !isDeclaration(node)) {
      const value = assignments.includes(node.type) && syntax.sidesOf(node)[1];
      if (!value || !isDeclaration(value))
        parts.statements.push(codeOf(node, syntax, (inner) => (isFunction(inner) ? "" : undefined)));
      statementEnd = node.endIndex;
    }
    if (!isFunction(node)) return undefined;
    const [name, body] = ["name", "body"].map((field) => node.childForFieldName(field));
    if (!name || !body) return codeOf(node, syntax);
    if (node.parent?.id === root.id && isNew(name.text)) return "";
    const docstrings = body.namedChildren.filter((child) => isProse(child, syntax));
    const head = [...node.children.filter(({ id }) => id !== body.id), ...docstrings]
      .map((child) => codeOf(child, syntax))
      .join("");
    parts.functions.push({
      start_line: lineOf(node),
      end_line: node.endPosition.row + 1,
      head,
      code: codeOf(node, syntax),
    });
    return node.previousNamedSibling?.type === "decorator" ? head : `${name.text} `;
  });
  return parts;
}

/** Undefined if either side cannot be parsed. */
export async function differenceIn(path: string, before: string, after: string): Promise<Difference | undefined> {
  const isNew = (name: string) => !name.startsWith("__") && !before.includes(name);
  const [old, next] = await Promise.all(
    [before, after].map((text) => readCode(path, text, (root, syntax) => partsOf(root, syntax, isNew))),
  );
  if (!old || !next) return undefined;
  const linesOf = ({ start_line, end_line }: Lines) => ({ start_line, end_line });
  const kept = new Set(next.functions.map(({ code }) => code));
  const functions = old.functions.filter(({ code }) => !kept.has(code)).map(linesOf);
  if (old.statements.join("\n") !== next.statements.join("\n")) return { kind: "import-time", functions };
  if (old.rest !== next.rest) return { kind: "declarations", functions };
  return {
    kind: "functions",
    functions: old.functions.filter(({ code }, index) => code !== next.functions[index]?.code).map(linesOf),
    changesHeads: old.functions.some(({ head }, index) => head !== next.functions[index]?.head),
  };
}
