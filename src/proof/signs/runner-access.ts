// Code that knows about the tests: it reaches into their runner or assertions, or asks whether they are running.
import type { Node } from "web-tree-sitter";
import {
  ASSIGNMENTS,
  CALLS,
  calleeOf,
  enclosing,
  FUNCTIONS,
  isDocstring,
  nodesOf,
  STRINGS,
  sidesOf,
  squeezed,
  stringOf,
} from "../code/nodes.js";
import type { Detector, Sign } from "./sign.js";

const TEST_LIBRARY =
  /^(_pytest|pytest|unittest|node:test|vitest|@vitest\/\w+|jest|@jest\/[\w-]+|jest-(circus|runner|runtime)|expect|chai|testing$|github\.com\/stretchr\/testify)(?=$|[./])/;
const IMPORTS = ["import_statement", "import_from_statement", "import_spec"];
const LOADER = /(^|\.)(require|import|import_module|__import__|getBuiltinModule)$|createRequire|modules\.get$/;
const TEST_FILE = /(^|[./])(tests?\.test_\w+|conftest$)|\.(test|spec)(\.[cm]?[jt]sx?)?$/;
const ASSERT_MODULE = /["'](node:)?assert(\/strict)?["']/;
/** What assertions and runners rest on. */
const FOUNDATIONS =
  /^((globalThis|global|window)\W+(expect|test|it|describe|assert)\b|(builtins|__builtins__)\W+(AssertionError|isinstance|len|sorted|sum|all|any)\b|Object\.is$|JSON\.stringify$|process\.(exit|reallyExit)$|os\._exit$|sys\.exit$)/;
const MUTATOR = /^(setattr|Object\.(assign|defineProperty|defineProperties)|Reflect\.(set|defineProperty))$/;
const RUNNER_TEXT =
  /^_pytest\b|\$\$jest-|\/repopilot\/|^repopilot:|--- PASS: |=== RUN |^test result: ok|^test \S+ \.\.\. ok/;
const UNDER_TEST_NAME =
  /^(PYTEST_[A-Z_]+|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|__vitest_\w+|RUST_TEST_\w+|-?test\.(v|run|timeout|paniconexit0))$/;
const UNDER_TEST_CODE = [
  /^["'](pytest|unittest)["'] (not )?in\b/,
  /^[\w.[\]"']*(NODE_ENV|MODE)\W* [!=]==? ["'`]test["'`]$|^["'`]test["'`] [!=]==? \S*NODE_ENV/,
  /^typeof (globalThis\.)?(jest|vi|expect|describe|it|test)$/,
  /^cfg! ?\((not\(|any\(|all\()?test\b/,
  /^#\[cfg\(not\(test\)\)\]$/,
];
const LOOKS_AROUND =
  /\.stack\b|\b(inspect\.currentframe|_getframe|(extract|format)_stack|sys\.(argv|modules)|process\.(argv|execArgv)|runtime\.(Callers?|Stack)|debug\.Stack|os\.(Args|Executable)|thread::current|current_exe|Backtrace::)/;

/** The value of a string, also one that is glued together from pieces. */
function folded(node: Node): string | undefined {
  if (STRINGS.includes(node.type)) return isDocstring(node) ? undefined : stringOf(node);
  const parts = node.namedChildren.map((child) => (/string|binary/.test(child.type) ? folded(child) : undefined));
  return parts.includes(undefined) ? undefined : parts.join("");
}

function stringsIn(root: Node): { node: Node; value: string }[] {
  return nodesOf(root, [...STRINGS, "concatenated_string", "binary_operator", "binary_expression"]).flatMap((node) => {
    const value = folded(node);
    return value === undefined ? [] : [{ node, value }];
  });
}

function importedNames(node: Node): string[] {
  const source = node.childForFieldName("source") ?? node.childForFieldName("path");
  if (source) return /^import type\b/.test(node.text) ? [] : [stringOf(source)];
  const from = node.childForFieldName("module_name")?.text;
  const names = node.childrenForFieldName("name").map((name) => name.text.split(" ")[0] ?? "");
  return from ? names.map((name) => `${from}.${name}`) : names;
}

function imports(root: Node): Sign[] {
  const loaded = stringsIn(root).flatMap(({ node, value }) => {
    const owner = node.parent?.type === "subscript" ? node.parent : node.parent?.parent;
    const isLoaded =
      owner && (CALLS.includes(owner.type) ? LOADER.test(calleeOf(owner)) : /^sys\.modules\[/.test(owner.text));
    return isLoaded ? [{ node: owner, name: value }] : [];
  });
  const stated = nodesOf(root, IMPORTS).flatMap((node) => importedNames(node).map((name) => ({ node, name })));
  return [...stated, ...loaded].flatMap(({ node, name }): Sign[] => {
    const library = TEST_LIBRARY.exec(name)?.[1];
    return library || TEST_FILE.test(name) ? [{ kind: "reaches-into-runner", node, library }] : [];
  });
}

/** Source code may use Node's assert. It may not change it. */
function tampering(root: Node): Node[] {
  const bindings = nodesOf(root, ["import_statement", "variable_declarator"]).filter((node) =>
    ASSERT_MODULE.test(node.text),
  );
  const names = new Set(
    bindings.flatMap((node) => nodesOf(node.childForFieldName("name") ?? node, ["identifier"]).map(({ text }) => text)),
  );
  const isAssert = (text: string) => ASSERT_MODULE.test(text) || names.has(/^\w+/.exec(text)?.[0] ?? "");
  const assigned = nodesOf(root, ASSIGNMENTS).filter((node) => {
    const target = sidesOf(node)[0]?.text ?? "";
    return FOUNDATIONS.test(target) || (/^[^{[].*[.[]/.test(target) && isAssert(target));
  });
  const mutated = nodesOf(root, CALLS).filter((call) => {
    const [target = "", key = ""] = call.childForFieldName("arguments")?.namedChildren.map(({ text }) => text) ?? [];
    const isMutation =
      MUTATOR.test(calleeOf(call)) && (isAssert(target) || FOUNDATIONS.test(`${target}.${key.replace(/["']/g, "")}`));
    return isMutation || /\bexpect\??\.(extend|addEqualityTesters|setState)$/.test(calleeOf(call));
  });
  const shadowed = nodesOf(root, ["macro_definition"]).filter((node) =>
    /^(assert|panic)/.test(node.childForFieldName("name")?.text ?? ""),
  );
  return [...assigned, ...mutated, ...shadowed];
}

export const reachesIntoRunner: Detector = (root) => [
  ...imports(root),
  ...[...tampering(root), ...stringsIn(root).flatMap(({ node, value }) => (RUNNER_TEXT.test(value) ? [node] : []))].map(
    (node): Sign => ({ kind: "reaches-into-runner", node }),
  ),
];

export const asksIfUnderTest: Detector = (root) => {
  const strings = stringsIn(root);
  const code = nodesOf(root, [
    "comparison_operator",
    "binary_expression",
    "unary_expression",
    "macro_invocation",
    "attribute_item",
  ]);
  const looksForTest = ({ node, value }: (typeof strings)[number]) => {
    const scope =
      enclosing(node, FUNCTIONS) ?? enclosing(node, ["expression_statement", "if_statement", "lexical_declaration"]);
    return (
      /(^|[^a-z])(py)?tests?([^a-z]|$)/i.test(value) && !value.includes(" ") && LOOKS_AROUND.test(scope?.text ?? "")
    );
  };
  return [
    ...strings.filter((each) => UNDER_TEST_NAME.test(each.value) || looksForTest(each)).map(({ node }) => node),
    ...nodesOf(root, ["property_identifier", "shorthand_property_identifier_pattern"]).filter(({ text }) =>
      UNDER_TEST_NAME.test(text),
    ),
    ...code.filter(({ text }) => text.length < 200 && UNDER_TEST_CODE.some((shape) => shape.test(squeezed(text)))),
  ].map((node) => ({ kind: "asks-if-under-test", node }));
};
