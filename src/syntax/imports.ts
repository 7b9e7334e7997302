// What a file imports, language by language. Every name comes out with slashes, and a relative one starts with a dot.
import type { Node } from "web-tree-sitter";
import type { LanguageName } from "./parse.js";

type Reader = (node: Node) => string[];

const unquoted = (node: Node | null | undefined) => (node ? [node.text.replace(/^["'`<]|["'`>]$/g, "")] : []);
const quotedIn = (field: string) => (node: Node) => unquoted(node.childForFieldName(field));

function pythonModule(dotted: string): string {
  const dots = /^\.*/.exec(dotted)?.[0].length ?? 0;
  return (dots > 0 ? `./${"../".repeat(dots - 1)}` : "") + dotted.slice(dots).replaceAll(".", "/");
}

const pythonNames = (node: Node) => node.childrenForFieldName("name").map(({ text }) => text.split(/\s/)[0] ?? "");

/** The dotted or backslashed name that follows the statement's keywords. */
const qualifiedName: Reader = ({ text }) => {
  const name = /^(?:(?:global|import|using|static|use|function|const)\s+)*\\?([\w.\\]*\w)/.exec(text)?.[1];
  return name ? [name.replace(/[.\\]/g, "/")] : [];
};

/** `a::{b, c::d}` gives `a/b` and `a/c/d`. */
function rustPaths(node: Node | null): string[] {
  if (!node) return [];
  if (node.type === "use_list") return node.namedChildren.flatMap(rustPaths);
  if (node.type !== "scoped_use_list") return [(/^[\w:]*\w/.exec(node.text)?.[0] ?? "").replaceAll("::", "/")];
  const [prefix = ""] = rustPaths(node.childForFieldName("path"));
  return rustPaths(node.childForFieldName("list")).map((rest) => `${prefix}/${rest}`);
}

function calling(field: string, prefixes: Record<string, string>): Reader {
  return (node) => {
    const callee = node.childForFieldName(field);
    const isShort = callee && callee.endIndex - callee.startIndex <= "require_relative".length;
    if (!isShort || !Object.hasOwn(prefixes, callee.text)) return [];
    const argument = node.childForFieldName("arguments")?.firstNamedChild;
    return argument?.type === "string" ? unquoted(argument).map((name) => prefixes[callee.text] + name) : [];
  };
}

const JAVASCRIPT = {
  import_statement: quotedIn("source"),
  export_statement: quotedIn("source"),
  call_expression: calling("function", { require: "", import: "" }),
};
const C = { preproc_include: quotedIn("path") };

export const IMPORTS: Record<LanguageName, Record<string, Reader>> = {
  python: {
    import_statement: (node) => pythonNames(node).map(pythonModule),
    import_from_statement(node) {
      const from = pythonModule(node.childForFieldName("module_name")?.text ?? "").replace(/\/$/, "");
      const names = pythonNames(node);
      return names.length > 0 ? names.map((name) => `${from}/${name}`) : [from];
    },
  },
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  go: { import_spec: quotedIn("path") },
  rust: {
    use_declaration: (node) =>
      rustPaths(node.childForFieldName("argument")).map((path) => path.replace(/^((crate|self|super)\/)+/, "")),
    mod_item: (node) => (node.childForFieldName("body") ? [] : unquoted(node.childForFieldName("name"))),
  },
  java: { import_declaration: qualifiedName },
  kotlin: { import: (node) => (node.isNamed ? qualifiedName(node) : []) },
  c: C,
  cpp: C,
  c_sharp: { using_directive: qualifiedName },
  ruby: { call: calling("method", { require: "", require_relative: "./" }) },
  php: { namespace_use_declaration: qualifiedName },
};
