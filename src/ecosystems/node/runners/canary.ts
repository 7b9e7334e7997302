import type { Node } from "web-tree-sitter";
import { unique } from "../../../core/collections.js";
import type { Runner } from "../../../project/runner.js";
import { fieldText, languageOf, withSyntax } from "../../../syntax/parse.js";
import { tableOf, withNumbers } from "../../../syntax/source-text.js";

/** Arguments with which each method of `assert` must fail: Node's, and Chai's. */
const ASSERTS = tableOf([
  ["assert ok isOk isTrue exists", "null"],
  ["isFalse isNull isUndefined isNotOk notOk", "$1"],
  ["equal strictEqual", "$1, $2"],
  ["deepEqual deepStrictEqual partialDeepStrictEqual", "[$1], [$2]"],
  ["notEqual notStrictEqual notDeepEqual notDeepStrictEqual", "$1, $1"],
  ["match", '"$1", /$2/'],
  ["doesNotMatch", '"$1", /$1/'],
  ["throws", "() => {}"],
  ["doesNotThrow", '() => { throw new Error("$1"); }'],
  ["rejects", "async () => {}"],
  ["doesNotReject", 'async () => { throw new Error("$1"); }'],
  ["ifError fail", 'new Error("$1")'],
]);

/** A value and an argument that each matcher must reject, and after `|` a pair that it must accept. */
const MATCHERS = tableOf([
  ["toBe toBeCloseTo be equal equals eq", "$1; $2 | $1; $1"],
  ["toEqual toStrictEqual eql", "[$1]; [$2] | $1; $1"],
  ["toMatchObject", "{ a: $1 }; { a: $2 } | {}; {}"],
  ["toContain toContainEqual include contain", "[$1]; $2 | [$1]; $1"],
  ["toHaveLength lengthOf", "[]; $1 | []; 0"],
  ["toHaveProperty", '{}; "a" | { a: $1 }; "a"'],
  ["toMatch match", '"$1"; /$2/ | "$1"; /$1/'],
  ["toBeTruthy toBeDefined", "undefined; | $1;"],
  ["toBeFalsy toBeUndefined", "$1; | undefined;"],
  ["toBeNull", "$1; | null;"],
  ["toBeNaN", "$1; | NaN;"],
  ["toBeGreaterThan toBeGreaterThanOrEqual", "$1; $2 | $2; $1"],
  ["toBeLessThan toBeLessThanOrEqual", "$2; $1 | $1; $2"],
  ["toBeInstanceOf", "{}; Date | new Date(); Date"],
  ["toThrow toThrowError throw", '() => {}; | () => { throw new Error("$1"); };'],
  ["toHaveBeenCalled toBeCalled toHaveBeenCalledOnce", "$mock; |"],
  ["toHaveBeenCalledTimes toBeCalledTimes toHaveBeenCalledWith toBeCalledWith", "$mock; $1 |"],
  ["toMatchInlineSnapshot", '$1; "$2" |'],
]);
const NEUTRAL_LINK = /^(should|to|be|been|is|have|has|does|deep|not|resolves|rejects)$/;
const ASSERT_MODULE = /^["'](node:)?assert(\/strict)?["']$/;

/** What the file calls the things that it takes from `assert`, with the method that each stands for. */
function assertBindings(root: Node): Map<string, string> {
  const statements = [
    ...root.descendantsOfType("import_statement").filter((node) => ASSERT_MODULE.test(fieldText(node, "source"))),
    ...root
      .descendantsOfType("variable_declarator")
      .filter((node) => ASSERT_MODULE.test(/^require\((.*)\)(\.strict)?$/.exec(fieldText(node, "value"))?.[1] ?? "")),
  ];
  const bindings = new Map([["assert", "assert"]]);
  for (const statement of statements) {
    const [whole = "", named = ""] = (fieldText(statement, "name") || (statement.firstNamedChild?.text ?? "")).split(
      /[{}]/,
    );
    for (const name of whole.match(/[\w$]+(?=\s*,?\s*$)/) ?? []) bindings.set(name, "assert");
    for (const [, method = "", alias = method] of named.matchAll(/(\w+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?/g)) {
      bindings.set(alias, method === "strict" || method === "default" ? "assert" : method);
    }
  }
  return bindings;
}

function failingAssert(callee: string, bindings: ReadonlyMap<string, string>): string | undefined {
  // The test's context has the same methods.
  const [head = "", ...rest] = callee
    .replace(/^\w+\.assert\./, "assert.")
    .replace(".strict.", ".")
    .split(".");
  const bound = bindings.get(head);
  const args = ASSERTS.get((rest.length === 1 && bound === "assert" ? rest[0] : rest.length === 0 && bound) || "");
  return args && `${callee.replace(/^(?!chai\.)\w+\.assert\./, "context.assert.")}(${args})`;
}

function failingExpect(callee: Node, mock: string): string | undefined {
  const chain: string[] = [];
  let at: Node | null = callee;
  for (; at?.type === "member_expression"; at = at.childForFieldName("object"))
    chain.unshift(fieldText(at, "property"));
  // Chai's other style: value.should.equal(…).
  const isShould = chain.includes("should");
  if (isShould) chain.splice(0, chain.indexOf("should"));
  const expect = isShould || at?.type !== "call_expression" ? "" : fieldText(at, "function");
  if (!isShould && !/^(chai\.)?expect(\.soft)?$/.test(expect)) return undefined;
  // Other links change what is asserted, or what of.
  if (!chain.slice(0, -1).every((link) => NEUTRAL_LINK.test(link))) return undefined;
  const [given, argument] = (MATCHERS.get(chain.at(-1) ?? "")?.split("|")[chain.includes("not") ? 1 : 0] ?? "").split(
    /;(?! \})/,
  );
  if (argument === undefined) return undefined;
  // A promise that resolves fails `rejects`, whatever follows.
  const value = chain.includes("resolves") || chain.includes("rejects") ? `Promise.resolve(${given})` : given;
  return `${expect}(${value}).${chain.join(".")}(${argument})`.replace("$mock", mock);
}

/** How a runner's tests are written. */
export interface CanaryStyle {
  /** The function that declares a test, given all that the file calls. */
  declarer(callees: readonly string[], root: Node): string | undefined;
  /** What follows the test's name: its function, which evaluates `failing`. */
  body(failing: string): string;
}

const firstTestCall: CanaryStyle["declarer"] = (callees) =>
  callees.map((callee) => /^(test|it|specify)\b(\.(test|it)$)?/.exec(callee)?.[0]).find(Boolean);

const AWAITING: CanaryStyle = {
  declarer: firstTestCall,
  // Jest would take a parameter for a callback, and wait for it.
  body: (failing) => `async (${failing.includes("context.") ? "context" : ""}) => { await ${failing}; }`,
};

/** With no `async`, which an old compiler's output cannot always run. */
export const RETURNING: CanaryStyle = { declarer: firstTestCall, body: (failing) => `() => ${failing}` };

export function canaryPlanter(style: CanaryStyle): Runner["plantCanary"] {
  return async (path, text, name) => {
    const language = languageOf(path);
    if (language !== "javascript" && language !== "typescript" && language !== "tsx") return undefined;
    return withSyntax(language, text, (root) => {
      const callees = root
        .descendantsOfType("call_expression")
        .flatMap((call) => call.childForFieldName("function") ?? []);
      const test = style.declarer(
        callees.map((callee) => callee.text),
        root,
      );
      if (!test || text.includes("import.meta.vitest")) return undefined;
      const [bindings, mock] = [assertBindings(root), /\bvi\./.test(text) ? "vi.fn()" : "jest.fn()"];
      const failing = unique(
        callees.flatMap((callee) => failingExpect(callee, mock) ?? failingAssert(callee.text, bindings) ?? []),
      );
      const canaries = (failing.length > 0 ? failing : ['(() => { throw new Error("$1"); })()']).map(
        (line, index) => `// @ts-ignore\n${test}("${name} ${index}", ${style.body(line)});\n`,
      );
      return `${text}\n;\n${withNumbers(canaries.join(""), name)}`;
    });
  };
}

export const plantJavaScriptCanary = canaryPlanter(AWAITING);
