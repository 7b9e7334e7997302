import type { Node } from "web-tree-sitter";
import { argumentsOf, calleeOf, nodesLike, nodesOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import type { Import, RunnerQueries, StringValue } from "../../../syntax/queries.js";

const LOADER = /(^|\.)(import_module|__import__)$|modules\.get$/;
/** What assertions and runners rest on. */
const FOUNDATIONS =
  /^((builtins|__builtins__)\W+(AssertionError|isinstance|len|sorted|sum|all|any)\b|os\._exit$|sys\.exit$)/;

function stated(node: Node): Import[] {
  const from = fieldText(node, "module_name");
  const names = node.childrenForFieldName("name").map(({ text }) => text.split(" ")[0] ?? "");
  return names.map((name) => ({ node, name: from ? `${from}.${name}` : name }));
}

function loaded({ node, value }: StringValue): Import[] {
  const owner = node.parent?.type === "subscript" ? node.parent : node.parent?.parent;
  const isLoaded = owner && (owner.type === "call" ? LOADER.test(calleeOf(owner)) : /^sys\.modules\[/.test(owner.text));
  return isLoaded ? [{ node: owner, name: value }] : [];
}

export const runner: RunnerQueries = {
  importsIn: (root, strings) => [
    ...nodesOf(root, ["import_statement", "import_from_statement"]).flatMap(stated),
    ...strings.flatMap(loaded),
  ],
  testLibrary: /^(_pytest|pytest|unittest)(?=$|\.)/,
  testModule: /(^|\.)(tests?\.test_\w+|conftest$)|\.(test|spec)$/,
  tamperingIn: (root) => [
    ...nodesOf(root, ["assignment"]).filter((node) => FOUNDATIONS.test(fieldText(node, "left"))),
    ...nodesOf(root, ["call"]).filter((call) => {
      const [target = "", key = ""] = argumentsOf(call).map(({ text }) => text);
      return calleeOf(call) === "setattr" && FOUNDATIONS.test(`${target}.${key.replace(/["']/g, "")}`);
    }),
  ],
  ownText: /^_pytest\b/,
  programs: /(^|[^a-z])pytest([^a-z]|$)/i,
  variables: /^PYTEST_[A-Z_]+$/,
  probesIn: (root) =>
    nodesLike(
      root,
      ["comparison_operator"],
      [/^["'](pytest|unittest)["'] (not )?in\b/, /^[\w.[\]"']*MODE\W* [!=]= ["']test["']$/],
    ),
  introspection: /\.stack\b|\b(inspect\.currentframe|_getframe|(extract|format)_stack|sys\.(argv|modules))/,
  launchers: /(^|\/)(noxfile|setup)\.py$/,
};
