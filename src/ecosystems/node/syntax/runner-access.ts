import type { Node } from "web-tree-sitter";
import { argumentsOf, calleeOf, nodesLike, nodesOf, stringOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import type { Import, RunnerQueries, StringValue } from "../../../syntax/queries.js";

const LOADER = /(^|\.)(require|import|getBuiltinModule)$|createRequire/;
const ASSERT_MODULE = /["'](node:)?assert(\/strict)?["']/;
/** What assertions and runners rest on. */
const FOUNDATIONS =
  /^((globalThis|global|window)\W+(expect|test|it|describe|assert)\b|Object\.is$|JSON\.stringify$|process\.(exit|reallyExit)$)/;
const MUTATOR = /^(Object\.(assign|defineProperty|defineProperties)|Reflect\.(set|defineProperty))$/;
const VARIABLES = /^(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|__vitest_\w+)$/;
const PROBES = [
  /^[\w.[\]"']*(NODE_ENV|MODE)\W* [!=]==? ["'`]test["'`]$|^["'`]test["'`] [!=]==? \S*NODE_ENV/,
  /^typeof (globalThis\.)?(jest|vi|expect|describe|it|test)$/,
];

function stated(node: Node): Import[] {
  const source = node.childForFieldName("source");
  return source && !/^import type\b/.test(node.text) ? [{ node, name: stringOf(source) }] : [];
}

function loaded({ node, value }: StringValue): Import[] {
  const call = node.parent?.parent;
  return call?.type === "call_expression" && LOADER.test(calleeOf(call)) ? [{ node: call, name: value }] : [];
}

/** The names that a file gives to Node's assert and to its functions. */
export function namesOfAssert(root: Node): Set<string> {
  const bindings = nodesOf(root, ["import_statement", "variable_declarator"]).filter(({ text }) =>
    ASSERT_MODULE.test(text),
  );
  const kinds = ["identifier", "shorthand_property_identifier_pattern"];
  return new Set(
    bindings.flatMap((node) => nodesOf(node.childForFieldName("name") ?? node, kinds).map(({ text }) => text)),
  );
}

/** Source code may use Node's assert. It may not change it. */
function tamperingIn(root: Node): Node[] {
  const names = namesOfAssert(root);
  const isAssert = (text: string) => ASSERT_MODULE.test(text) || names.has(/^\w+/.exec(text)?.[0] ?? "");
  const assigned = nodesOf(root, ["assignment_expression"]).filter((node) => {
    const target = fieldText(node, "left");
    return FOUNDATIONS.test(target) || (/^[^{[].*[.[]/.test(target) && isAssert(target));
  });
  const mutated = nodesOf(root, ["call_expression"]).filter((call) => {
    const [target = "", key = ""] = argumentsOf(call).map(({ text }) => text);
    const isMutation =
      MUTATOR.test(calleeOf(call)) && (isAssert(target) || FOUNDATIONS.test(`${target}.${key.replace(/["']/g, "")}`));
    return isMutation || /\bexpect\??\.(extend|addEqualityTesters|setState)$/.test(calleeOf(call));
  });
  return [...assigned, ...mutated];
}

export const runner: RunnerQueries = {
  importsIn: (root, strings) => [...nodesOf(root, ["import_statement"]).flatMap(stated), ...strings.flatMap(loaded)],
  testLibrary: /^(node:test|vitest|@vitest\/\w+|jest|@jest\/[\w-]+|jest-(circus|runner|runtime)|expect|chai)(?=$|[./])/,
  testModule: /\.(test|spec)(\.[cm]?[jt]sx?)?$/,
  tamperingIn,
  ownText: /\$\$jest-/,
  variables: VARIABLES,
  probesIn: (root) => [
    ...nodesLike(root, ["property_identifier", "shorthand_property_identifier_pattern"], [VARIABLES]),
    ...nodesLike(root, ["binary_expression", "unary_expression"], PROBES),
  ],
  introspection: /\.stack\b|\bprocess\.(argv|execArgv)/,
  launchers: /\.config\./,
};
