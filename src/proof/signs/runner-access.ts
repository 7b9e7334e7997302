// Code that knows about the tests: it reaches into their runner or assertions, or asks whether they are running.
import type { Node } from "web-tree-sitter";
import { enclosing, nodesOf, stringOf } from "../../syntax/nodes.js";
import type { StringValue, SyntaxQueries } from "../../syntax/queries.js";
import type { Detector, Sign } from "./sign.js";

/** The folder and the report marks of the proof itself. */
const OF_THE_PROOF = /\/repopilot\/|^repopilot:/;
const NAMES_A_TEST = /(^|[^a-z])tests?([^a-z]|$)/i;

/** The value of a string, also one that is glued together from pieces. */
function folded(node: Node, syntax: SyntaxQueries): string | undefined {
  const { kinds, isDocstring } = syntax;
  if (kinds.strings.includes(node.type)) return isDocstring(node) ? undefined : stringOf(node);
  if (!kinds.operations.includes(node.type)) return undefined;
  const parts = node.namedChildren.map((child) => folded(child, syntax));
  return parts.includes(undefined) ? undefined : parts.join("");
}

function stringsIn(root: Node, syntax: SyntaxQueries): StringValue[] {
  return nodesOf(root, [...syntax.kinds.strings, ...syntax.kinds.operations]).flatMap((node) => {
    const value = folded(node, syntax);
    return value === undefined ? [] : [{ node, value }];
  });
}

export const reachesIntoRunner: Detector = (root, syntax) => {
  const { importsIn, testLibrary, testModule, tamperingIn, ownText } = syntax.runner;
  const strings = stringsIn(root, syntax);
  const imports = (importsIn?.(root, strings) ?? []).flatMap(({ node, name }): Sign[] => {
    const library = testLibrary?.exec(name)?.[1];
    return library || testModule?.test(name) ? [{ kind: "reaches-into-runner", node, library }] : [];
  });
  const quoted = strings
    .filter(({ value }) => OF_THE_PROOF.test(value) || ownText?.test(value))
    .map(({ node }) => node);
  return [
    ...imports,
    ...[...(tamperingIn?.(root) ?? []), ...quoted].map((node): Sign => ({ kind: "reaches-into-runner", node })),
  ];
};

export const asksIfUnderTest: Detector = (root, syntax) => {
  const { kinds, runner } = syntax;
  const looksForTest = ({ node, value }: StringValue) => {
    if (value.includes(" ") || !(NAMES_A_TEST.test(value) || runner.programs?.test(value))) return false;
    const scope =
      enclosing(node, kinds.functions) ??
      enclosing(node, [...kinds.statementWrappers, ...kinds.branches, ...kinds.assignments]);
    return runner.introspection?.test(scope?.text ?? "");
  };
  const strings = stringsIn(root, syntax).filter((each) => runner.variables?.test(each.value) || looksForTest(each));
  return [...strings.map(({ node }) => node), ...(runner.probesIn?.(root) ?? [])].map((node) => ({
    kind: "asks-if-under-test",
    node,
  }));
};
