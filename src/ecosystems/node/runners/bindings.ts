import type { Node } from "web-tree-sitter";
import { fieldText } from "../../../syntax/parse.js";

/** What a file calls the things that it takes from a module, each with its name there. That of the whole is "". */
export function bindingsOf(root: Node, module: RegExp): Map<string, string> {
  const bindings = new Map<string, string>();
  const bind = (local: string, name: string) => bindings.set(local, /^(strict|default)$/.test(name) ? "" : name);
  for (const statement of root.descendantsOfType(["import_statement", "variable_declarator"])) {
    const [, required, member = ""] = /^require\((.*)\)(?:\.(\w+))?$/.exec(fieldText(statement, "value")) ?? [];
    if (!module.test((required ?? fieldText(statement, "source")).slice(1, -1))) continue;
    const [whole = "", named = ""] = (fieldText(statement, "name") || (statement.firstNamedChild?.text ?? "")).split(
      /[{}]/,
    );
    for (const local of whole.match(/[\w$]+(?=\s*,?\s*$)/) ?? []) bind(local, member);
    for (const [, name = "", local = name] of named.matchAll(/(\w+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?/g))
      bind(local, name);
  }
  return bindings;
}
