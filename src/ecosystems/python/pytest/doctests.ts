import type { Node } from "web-tree-sitter";
import { fieldText, withSyntax } from "../../../syntax/parse.js";
import { edited, insertion, type Splice } from "../../../syntax/source-text.js";

/** Each docstring, or the place for one, by the name of what it describes. */
function docstringsIn(root: Node): Map<string, Splice & { indent: string }> {
  const found = new Map<string, Splice & { indent: string }>();
  for (const owner of [root, ...root.descendantsOfType(["function_definition", "class_definition"])]) {
    const first = (owner.childForFieldName("body") ?? owner).namedChildren.find(({ type }) => type !== "comment");
    if (!first || (owner !== root && first.startPosition.row === owner.startPosition.row)) continue;
    let name = "";
    for (let at: Node | null = owner; at; at = at.parent)
      name += at.type.endsWith("_definition") ? `.${fieldText(at, "name")}` : "";
    const isDocstring = first.type === "expression_statement" && first.firstChild?.type === "string";
    const place = isDocstring
      ? { start: first.startIndex, end: first.endIndex, text: first.text }
      : insertion(first.startIndex, "");
    found.set(name, { ...place, indent: " ".repeat(first.startPosition.column) });
  }
  return found;
}

const examplesIn = (docstring: string) =>
  (docstring.match(/>>>.*(\r?\n[ \t]*[^\s"'].*|\r?\n[ \t]*(?!"""|''')["'].*)*/g) ?? []).join("\n");

/** `source` with the docstrings of `tests`, wherever their examples differ. */
export async function graftDoctests(path: string, source: string, tests: string): Promise<string | undefined> {
  if (!path.endsWith(".py") || !`${source}${tests}`.includes(">>>")) return undefined;
  const [own, other] = [
    await withSyntax("python", source, docstringsIn),
    await withSyntax("python", tests, docstringsIn),
  ];
  const edits = [...own].flatMap(([name, place]) => {
    const text = other.get(name)?.text;
    if (text === undefined || examplesIn(text) === examplesIn(place.text)) return [];
    return [{ ...place, text: place.text === "" ? `${text}\n${place.indent}` : text || '""' }];
  });
  return edited(source, edits);
}
