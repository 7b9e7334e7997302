import type { Node } from "web-tree-sitter";
import { withoutParameters } from "../../core/evidence.js";
import { languageOf, withSyntax } from "../../syntax/parse.js";
import type { TestName } from "../outcomes.js";
import { CALLS, calleeOf, type Literal, lineOf, literalsIn, nodesOf, STRINGS, squeezed, stringOf } from "./nodes.js";

/** A test's code. Tests of one name in one file are taken together. */
export interface TestBody {
  line: number;
  text: string;
  assertions: string[];
  literals: Literal[];
}

export interface TestFile {
  tests: Map<string, TestBody>;
  /** Those of helpers too. */
  assertions: string[];
  literals: Literal[];
  /** The literals that are in no test: shared tables and fixtures. */
  sharedLiterals: Literal[];
}

const TEST_CALL = /^(\w+\.)?(test|it)(\.(only|skip|concurrent|each|for|todo|failing|fails)\b[\s\S]*)?$/;
const ASSERTION =
  /^(\w+\.)*(assert\w*|require\.\w+|raises|warns|fail|expect\w*)(\.\w+)*$|^t\.(Error|Errorf|Fatal|Fatalf|Fail|FailNow|ok|notOk|same|\w*[eE]qual|throws|rejects|match)$/;

function assertionsIn(node: Node): string[] {
  return nodesOf(node, ["assert_statement", ...CALLS])
    .filter((each) => each.type === "assert_statement" || ASSERTION.test(calleeOf(each)))
    .map((each) => squeezed(each.text));
}

function asTest(node: Node): [name: string, whole: Node] | undefined {
  const name = node.childForFieldName("name")?.text ?? "";
  if (node.type === "function_definition") {
    return /^test/.test(name) ? [name, node.parent?.type === "decorated_definition" ? node.parent : node] : undefined;
  }
  if (node.type === "function_declaration") return /^(Test|Example|Fuzz)/.test(name) ? [name, node] : undefined;
  if (node.type === "function_item") {
    for (let above = node.previousNamedSibling; above?.type === "attribute_item"; above = above.previousNamedSibling) {
      if (/test\b/.test(above.text)) return [name, node];
    }
    return undefined;
  }
  const [title, body] = node.childForFieldName("arguments")?.namedChildren ?? [];
  return title && body && STRINGS.includes(title.type) && TEST_CALL.test(calleeOf(node))
    ? [stringOf(title), node]
    : undefined;
}

function readTests(root: Node): TestFile {
  const tests = new Map<string, TestBody>();
  const unshared = new Map<Literal, number>();
  for (const node of nodesOf(root, [
    "function_definition",
    "function_declaration",
    "function_item",
    "call_expression",
  ])) {
    const [name, whole] = asTest(node) ?? [];
    if (name === undefined || !whole) continue;
    const body = tests.get(name) ?? { line: lineOf(whole), text: "", assertions: [], literals: [] };
    const literals = literalsIn(whole);
    for (const literal of literals) unshared.set(literal, (unshared.get(literal) ?? 0) + 1);
    tests.set(name, {
      line: body.line,
      text: body.text + squeezed(whole.text),
      assertions: [...body.assertions, ...assertionsIn(whole)],
      literals: [...body.literals, ...literals],
    });
  }
  const literals = literalsIn(root);
  const sharedLiterals = literals.filter((literal) => {
    const left = unshared.get(literal) ?? 0;
    unshared.set(literal, left - 1);
    return left <= 0;
  });
  return { tests, assertions: assertionsIn(root), literals, sharedLiterals };
}

export async function readTestFile(path: string, text: string): Promise<TestFile> {
  const language = languageOf(path);
  return language
    ? withSyntax(language, text, readTests)
    : { tests: new Map(), assertions: [], literals: [], sharedLiterals: [] };
}

/** The code of a test, or of the test that it is a case of. Undefined if its name is made at run time. */
export function bodyOf({ tests }: TestFile, { id, file }: TestName): TestBody | undefined {
  const path = id.slice(file.length + 2);
  const names = [...path.split("::").reverse(), ...withoutParameters(path).split(/::|\//).reverse()];
  return names.map((name) => tests.get(name) ?? tests.get(name.replace(/ #\d+$/, ""))).find(Boolean);
}
