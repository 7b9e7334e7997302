// What a module exports, as an ES module or as CommonJS.
import type { Node } from "web-tree-sitter";
import { nodesOf } from "../../../syntax/nodes.js";
import { fieldText } from "../../../syntax/parse.js";

/** The name under which the whole of a CommonJS module is exported. */
export const WHOLE_MODULE = "module.exports";

/** The name that an assignment to this target exports. */
export function exportedBy(target: string): string | undefined {
  return target === WHOLE_MODULE ? target : /^(?:module\.)?exports\.([\w$]+)$/.exec(target)?.[1];
}

/** The exported name of each local one that is exported apart from its declaration. */
export function exportsIn(root: Node): Map<string, string> {
  const exported = new Map<string, string>();
  const add = (local: string, name: string) => exported.has(local) || exported.set(local, name);
  for (const statement of root.namedChildren) {
    if (statement.type === "export_statement" && !statement.childForFieldName("source")) {
      if (statement.childForFieldName("value")?.type === "identifier") add(fieldText(statement, "value"), "default");
      for (const each of nodesOf(statement, ["export_specifier"]))
        add(fieldText(each, "name"), fieldText(each, "alias") || fieldText(each, "name"));
    }
    let value = statement.type === "expression_statement" ? statement.firstNamedChild : null;
    let name: string | undefined;
    for (; value?.type === "assignment_expression"; value = value.childForFieldName("right"))
      name ??= exportedBy(fieldText(value, "left"));
    if (name && value?.type === "identifier") add(value.text, name);
    for (const member of name === WHOLE_MODULE && value?.type === "object" ? value.namedChildren : []) {
      if (member.type === "shorthand_property_identifier") add(member.text, member.text);
      if (member.childForFieldName("value")?.type === "identifier")
        add(fieldText(member, "value"), fieldText(member, "key"));
    }
  }
  return exported;
}
