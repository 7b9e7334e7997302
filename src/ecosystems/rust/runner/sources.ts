// Rust keeps tests in its source files: in items that only tests compile, and in documentation.
import type { Node } from "web-tree-sitter";
import { groupBy, unique } from "../../../core/collections.js";
import { fieldText, withSyntax } from "../../../syntax/parse.js";
import { edited, insertion, type Splice, tableOf, withNumbers } from "../../../syntax/source-text.js";

const FOR_TESTS =
  /^#\[\s*(cfg\(\s*(all\((?:[^()]|\([^()]*\))*?)?\btest\b|(\w+::)*(test|rstest|test_case|quickcheck)\b)/;
const IS_TEST = /^#\[\s*(\w+::)*test\b/;
const CONTAINERS = ["mod_item", "impl_item", "trait_item"];
const FAILING = tableOf([
  ["assert", "$1 > $2"],
  ["assert_eq", "[$1], [$2]"],
  ["assert_ne", "$1, $1"],
  ["panic", '"$1"'],
]);

interface Layout {
  /** By the module or `impl` that holds them: its test items, and where more could go. */
  containers: Map<string, { tests: Splice[]; end: number }>;
  /** By item: its documentation, or the place for some. */
  docs: Map<string, Splice>;
}

const nameOf = (item: Node) =>
  `${item.type} ${fieldText(item, "name")}${fieldText(item, "trait")} ${item.type === "impl_item" ? fieldText(item, "type") : ""}`;

/** A key that the same item has on the other side too. */
function freeKey(taken: ReadonlyMap<string, unknown>, key: string): string {
  return taken.has(key) ? freeKey(taken, `${key}+`) : key;
}

function layOut(source: string, body: Node, path: string, layout: Layout): Layout {
  const span = (first: Node | undefined, last: Node | undefined, otherwise: number): Splice =>
    first && last
      ? { start: first.startIndex, end: last.endIndex, text: source.slice(first.startIndex, last.endIndex) }
      : insertion(otherwise, "");
  const container = { tests: [] as Splice[], end: body.parent ? body.endIndex - 1 : source.length };
  layout.containers.set(path, container);
  const inner = body.namedChildren.filter(({ type, text }) => type === "line_comment" && text.startsWith("//!"));
  layout.docs.set(`${path}!`, span(inner[0], inner.at(-1), body.parent ? body.startIndex + 1 : 0));
  let leading: Node[] = [];
  for (const node of body.namedChildren) {
    if (node.type === "attribute_item" || /^\/(\/\/|\*\*)/.test(source.slice(node.startIndex, node.startIndex + 3)))
      leading.push(node);
    if (node.type === "attribute_item" || node.type.endsWith("comment")) continue;
    const key = freeKey(layout.docs, `${path}/${nameOf(node)}`);
    if (
      leading.some(({ text }) => FOR_TESTS.test(text)) ||
      /^(proptest|quickcheck)!/.test(node.firstChild?.text ?? "")
    ) {
      container.tests.push(span(leading[0], node, 0));
    } else if (node.type !== "inner_attribute_item") {
      const docs = leading.filter(({ type }) => type !== "attribute_item");
      layout.docs.set(key, span(docs[0], docs.at(-1), (leading[0] ?? node).startIndex));
      const inside = CONTAINERS.includes(node.type) && node.childForFieldName("body");
      if (inside) layOut(source, inside, key, layout);
    }
    leading = [];
  }
  return layout;
}

const layoutOf = (text: string) =>
  withSyntax("rust", text, (root) => layOut(text, root, "", { containers: new Map(), docs: new Map() }));
const examplesIn = (docs: string) =>
  (docs.match(/(```|~~~)[\s\S]*?\1/g) ?? [])
    .filter((block) => !/^...(text|toml|sh|json|console)/.test(block))
    .join("\n");
const textOf = (items: readonly Splice[]) => items.map(({ text }) => text).join("\n\n");

export async function graftRustTests(path: string, source: string, tests: string): Promise<string | undefined> {
  if (!path.endsWith(".rs") || !/test|```|~~~/.test(source + tests)) return undefined;
  const [own, other] = [await layoutOf(source), await layoutOf(tests)];
  const items = [...own.containers].flatMap(([key, { tests: mine, end }]): Splice[] => {
    const text = textOf(other.containers.get(key)?.tests ?? []);
    if (text === textOf(mine)) return [];
    // In the last one's place they see the macros that were defined before any of them.
    return mine.length > 0
      ? mine.map((item, index) => ({ ...item, text: index === mine.length - 1 ? text : "" }))
      : [insertion(end, `\n${text}\n`)];
  });
  const docs = [...own.docs].flatMap(([key, place]) => {
    const text = other.docs.get(key)?.text;
    return text === undefined || examplesIn(text) === examplesIn(place.text) ? [] : [{ ...place, text }];
  });
  return edited(source, [...items, ...docs]);
}

/** Each module with tests gets its own canaries, since a macro can be shadowed in one module alone. */
export async function plantRustCanary(path: string, text: string, name: string): Promise<string | undefined> {
  if (!path.endsWith(".rs")) return undefined;
  const edits = await withSyntax("rust", text, (root) => {
    const marks = root.descendantsOfType("attribute_item").filter((each) => IS_TEST.test(each.text));
    return [...groupBy(marks, ({ parent }) => parent?.id).values()].flatMap(([mark]) => {
      const module = mark?.parent;
      if (!module) return [];
      const macros = unique(module.descendantsOfType("macro_invocation").map((call) => fieldText(call, "macro")));
      const failing = macros.flatMap((macro) => {
        const args = FAILING.get(macro.replace(/^(std|core|pretty_assertions)::/, ""));
        return args ? [`${macro}!(${args})`] : [];
      });
      const canaries = (failing.length > 0 ? failing : ['panic!("$1")']).map(
        (line, index) => `\n#[test]\nfn ${name}_${index}() {\n    ${line};\n}\n`,
      );
      return [insertion(module.parent ? module.endIndex - 1 : text.length, withNumbers(canaries.join(""), name))];
    });
  });
  const example = `\n/// \`\`\`\n/// assert_eq!($1, $2);\n/// \`\`\`\n#[allow(dead_code)]\nfn ${name}() {}\n`;
  if (edits.length > 0) return edited(text, edits);
  return text.includes("```") ? text + withNumbers(example, name) : undefined;
}
