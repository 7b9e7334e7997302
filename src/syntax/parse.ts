import { extname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Language, type Node, Parser } from "web-tree-sitter";
import { once } from "../core/collections.js";
import { packagePath } from "../core/package.js";

const EXTENSIONS = {
  python: [".py", ".pyi"],
  javascript: [".js", ".mjs", ".cjs", ".jsx"],
  typescript: [".ts", ".mts", ".cts"],
  tsx: [".tsx"],
  go: [".go"],
  rust: [".rs"],
  java: [".java"],
  kotlin: [".kt"],
  c: [".c"],
  cpp: [".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  c_sharp: [".cs"],
  ruby: [".rb"],
  php: [".php"],
};

export type LanguageName = keyof typeof EXTENSIONS;
/** Shell is parsed for its commands only. No file is read as code in it. */
type Grammar = LanguageName | "bash";

const byExtension = new Map(
  Object.entries(EXTENSIONS).flatMap(([name, extensions]) => extensions.map((end) => [end, name as LanguageName])),
);
const initialise = once(() => {
  // By default V8 optimises a grammar's huge lexer after a few lines, which costs more than a second of CPU.
  setFlagsFromString("--wasm-tiering-budget=50000000");
  return Parser.init();
});
const parsers = new Map<Grammar, Promise<Parser>>();

export function languageOf(path: string): LanguageName | undefined {
  return byExtension.get(extname(path).toLowerCase());
}

async function loadParser(language: Grammar): Promise<Parser> {
  await initialise();
  return new Parser().setLanguage(await Language.load(packagePath(`dist/grammars/tree-sitter-${language}.wasm`)));
}

/** Nodes live in WebAssembly memory only while `read` runs, so it must return plain data. */
export async function withSyntax<T>(language: Grammar, text: string, read: (root: Node) => T): Promise<T> {
  const parser = parsers.get(language) ?? loadParser(language);
  parsers.set(language, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`The ${language} parser gave no tree.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function fieldText(node: Node | null | undefined, field: string): string {
  return node?.childForFieldName(field)?.text ?? "";
}
