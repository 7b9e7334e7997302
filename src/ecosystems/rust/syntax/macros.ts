// The grammar leaves what is inside a macro as tokens, so it is parsed again as code.
import type { Node } from "web-tree-sitter";
import { nodesOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";
import * as t from "../../../syntax/terms.js";
import { codeIn, type Rule, type Translator, withFragment } from "../../../syntax/translate.js";

const insideOf = (tokens: Node) => tokens.text.slice(1, -1);

function asStatements(tokens: Node, code: string, translate: Translator): t.Term | undefined {
  return withFragment(tokens, `fn f() {${code}\n}`, (root) =>
    translate(root.firstNamedChild?.childForFieldName("body")),
  );
}

/** Tokens that are no code, such as patterns, still show their names and values. */
function asTokens(tokens: Node, translate: Translator): t.Term[] {
  return codeIn(tokens).map((each) =>
    each.type === "token_tree" ? t.sequence(asTokens(each, translate)) : translate(each),
  );
}

export function argumentsIn(tokens: Node | undefined, translate: Translator): t.Term[] {
  if (!tokens) return [];
  const listed = withFragment(tokens, `fn f() { g(${insideOf(tokens)}\n) }`, (root) =>
    translate.children(nodesOf(root, ["arguments"])[0]),
  );
  return listed ?? asTokens(tokens, translate);
}

export const macroInvocation: Rule = (node, translate) => {
  const name = fieldText(node, "macro").replace(/^.*::/, "");
  const tokens = node.namedChildren.find(({ type }) => type === "token_tree");
  const statements = tokens?.text.startsWith("{") ? asStatements(tokens, insideOf(tokens), translate) : undefined;
  return statements ?? t.invoke(t.name(`${name}!`), ...argumentsIn(tokens, translate));
};

/** A macro is read as a function whose body is all of its rules. */
export const macroDefinition: Rule = (node, translate) => {
  const rules = nodesOf(node, ["macro_rule"]);
  const parameters = nodesOf(rules[0]?.childForFieldName("left") ?? node, ["metavariable"]);
  const bodies = rules.flatMap((each) => {
    const tokens = each.childForFieldName("right");
    if (!tokens) return [];
    const code = insideOf(tokens)
      .replace(/\$\(/g, "{")
      .replace(/\)\s*[,;]?[*+]/g, "}")
      .replace(/\$(?=\w)/g, "");
    return [asStatements(tokens, code, translate) ?? t.claim(t.view("expands", ...asTokens(tokens, translate)))];
  });
  const isPlain = rules.length === 1 && !node.text.includes("$(") && !node.text.includes("fn ");
  const code = t.closure(
    parameters.map(({ text }) => t.name(text.slice(1))),
    t.steps(...bodies),
  );
  return isPlain ? t.term("define", [code], `${fieldText(node, "name")}!`) : t.term("register", [code]);
};
