// Reads shell code into the commands that it runs one after another.
import type { Node } from "web-tree-sitter";
import { withSyntax } from "../../syntax/parse.js";
import { type Call, programOf, type Word } from "./calls.js";

type Simple = Pick<Call, "words" | "line" | "feedsOutput">;

export type Statement =
  | ({ kind: "command" } & Simple)
  | { kind: "variables"; words: Word[] }
  | { kind: "subshell"; body: Statement[] }
  /** Control flow and the like, which can only be run as written. `isShared` if later commands may depend on its shell. */
  | { kind: "opaque"; line: string; isShared: boolean };

/** After a pipe, these only show or keep what they are given. */
const FORMATTER = /^(tee|cat|head|tail|less|faucet|snazzy|tap-\w+|pino-pretty|bunyan)$/;
const CHANGES_THE_SHELL = /^(cd|pushd|popd|source|\.|eval|trap|alias|umask|ulimit|shift|unset|read|exit|return|set)$/;
const ASSIGNMENTS = ["variable_assignment", "declaration_command", "unset_command", "function_definition"];

const childrenOf = (node: Node) => node.namedChildren.filter(({ type }) => type !== "comment");

function unquoted(raw: string): string {
  return raw.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
    (_all, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["\\$`])/g, "$1"),
  );
}

/** The grammar splits some words, such as `a\ b'c'`, into pieces that touch. */
function wordsOf(nodes: readonly Node[]): Word[] {
  const raws: string[] = [];
  for (const [index, node] of nodes.entries())
    raws.push((nodes[index - 1]?.endIndex === node.startIndex ? raws.pop() : "") + node.text);
  return raws.map((raw) => ({ raw, text: unquoted(raw) }));
}

function opaque(node: Node, line = node.text): Statement {
  const isShared =
    node.descendantsOfType(ASSIGNMENTS).some(({ parent }) => parent?.type !== "command") ||
    node.descendantsOfType("command_name").some(({ text }) => CHANGES_THE_SHELL.test(text) && text !== "exit");
  return { kind: "opaque", line, isShared };
}

/** The command whose result a pipe, a redirection or `||` hands on. */
function headOf(node: Node | undefined): Omit<Simple, "line"> | undefined {
  const [first, ...rest] = node ? childrenOf(node) : [];
  if (node?.type === "command")
    return node.descendantsOfType(["file_redirect", "herestring_redirect", "subshell"]).length > 0
      ? undefined
      : { words: wordsOf(childrenOf(node)) };
  const head = /^(pipeline|redirected_statement)$/.test(node?.type ?? "") ? headOf(first) : undefined;
  const isHarmless = (each: Node) =>
    each.type === "file_redirect"
      ? /^\d?(>&\d|>>? ?\/dev\/null)$/.test(each.text)
      : FORMATTER.test(programOf(headOf(each)?.words ?? []));
  return head && { ...head, feedsOutput: head.feedsOutput || !rest.every(isHarmless) };
}

/** `tail` is what the grammar hangs on a whole list and the shell on its last command: redirections and pipes. */
function statementsOf(node: Node, tail = { text: "", feedsOutput: false }): Statement[] {
  const children = childrenOf(node);
  const [first, second] = children;
  const line = node.text + tail.text;
  if (node.type === "list" && first && second && node.children.some(({ type }) => type === "&&"))
    return [...statementsOf(first), ...statementsOf(second, tail)];
  if (/^(redirected_statement|pipeline)$/.test(node.type) && first && endsInList(first)) {
    const text = node.text.slice(first.text.length) + tail.text;
    const isHarmless = /^(\s*\d?(>&\d|>>? ?\/dev\/null)|\s*\| ?(tee|cat)\b[^|>]*)*$/.test(text);
    return statementsOf(first, { text, feedsOutput: !isHarmless });
  }
  if (tail.text === "" && node.type === "subshell") return [{ kind: "subshell", body: sequenceIn(node) }];
  if (tail.text === "" && node.type === "compound_statement") return sequenceIn(node);
  if (node.type === "variable_assignment") return [{ kind: "variables", words: wordsOf([node]) }];
  if (node.type === "variable_assignments" || (node.type === "declaration_command" && /^export [^-]/.test(node.text)))
    return [{ kind: "variables", words: wordsOf(children.filter(({ type }) => type === "variable_assignment")) }];
  const head = headOf(node.type === "list" ? first : node);
  return head
    ? [{ kind: "command", ...head, line, feedsOutput: head.feedsOutput || tail.feedsOutput }]
    : [opaque(node, line)];
}

function endsInList(node: Node): boolean {
  const [first] = childrenOf(node);
  return node.type === "list" || (node.type === "redirected_statement" && first !== undefined && endsInList(first));
}

function sequenceIn(node: Node): Statement[] {
  return childrenOf(node).flatMap((each): Statement[] =>
    // What runs in the background is waited for, or stopped, by the same shell.
    each.nextSibling?.type === "&" ? [{ kind: "opaque", line: `${each.text} &`, isShared: true }] : statementsOf(each),
  );
}

/** Undefined for code that does not parse. */
export function parseShell(code: string): Promise<Statement[] | undefined> {
  const joined = code.replaceAll("\r\n", "\n").replaceAll("\\\n", " ");
  return withSyntax("bash", joined, (root) => (root.hasError ? undefined : sequenceIn(root)));
}

export function changesTheShell(words: readonly Word[]): boolean {
  return CHANGES_THE_SHELL.test(words[0]?.text ?? "");
}
