// For each assertion that a test file makes, a use of it that must fail.
import type { Node } from "web-tree-sitter";
import { unique } from "../../../core/collections.js";
import { fieldText } from "../../../syntax/parse.js";
import { tableOf } from "../../../syntax/source-text.js";
import { bindingsOf } from "./bindings.js";

/** Arguments with which each method must fail, of `assert` (Node's, Chai's, uvu's) or a test's context (AVA's, tape's, tap's). */
const ASSERTS = tableOf([
  ["assert ok isOk isTrue exists true truthy", "null"],
  ["isFalse isNull isUndefined isNotOk notOk false falsy not.ok", "$1"],
  ["equal equals is strictEqual strictEquals looseEqual", "$1, $2"],
  ["deepEqual deepStrictEqual partialDeepStrictEqual deepEquals same strictSame", "[$1], [$2]"],
  ["notEqual notStrictEqual notDeepEqual notDeepStrictEqual notSame strictNotSame not not.equal is.not", "$1, $1"],
  ["match regex", '"$1", /$2/'],
  ["doesNotMatch notMatch notRegex not.match", '"$1", /$1/'],
  ["throws", "() => {}"],
  ["doesNotThrow notThrows not.throws", '() => { throw new Error("$1"); }'],
  ["rejects throwsAsync", "async () => {}"],
  ["doesNotReject notThrowsAsync resolves", 'async () => { throw new Error("$1"); }'],
  ["like has hasStrict", "{ a: $1 }, { a: $2 }"],
  ["type typeOf", '$1, "string"'],
  ["snapshot fixture", '"$1", "$2"'],
  ["ifError error fail", 'new Error("$1")'],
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
  ["toBeTruthy toBeDefined toBeTrue", "undefined; | true;"],
  ["toBeFalsy toBeUndefined", "$1; | undefined;"],
  ["toBeFalse", "$1; | false;"],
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

function failingAssert(callee: string, bindings: ReadonlyMap<string, string>): string | undefined {
  // The context of node:test has the same methods.
  const [head = "", ...rest] = callee
    .replace(/^\w+\.assert\./, "assert.")
    .replace(".strict.", ".")
    .split(".");
  const bound = bindings.get(head);
  const args = bound === undefined ? undefined : ASSERTS.get([bound, ...rest].filter(Boolean).join(".") || "assert");
  return args && `${callee.replace(/^(?!chai\.)\w+\.assert\./, "context.assert.")}(${args})`;
}

function failingOnContext(callee: string, contexts: ReadonlySet<string>): string | undefined {
  const [, receiver = "", method = ""] = /^([\w$]+)\.(\w+)$/.exec(callee) ?? [];
  // AVA's `snapshot` records what it has not seen.
  const args = contexts.has(receiver) && method !== "snapshot" ? ASSERTS.get(method) : undefined;
  return args && `t.${method}(${args})`;
}

/** The names that functions give their first parameter. */
function firstParameters(root: Node): Set<string> {
  const names = root
    .descendantsOfType(["arrow_function", "function_expression", "function_declaration"])
    .map((each) => /[\w$]+/.exec(fieldText(each, "parameter") || fieldText(each, "parameters"))?.[0] ?? "");
  return new Set(["t", "tap", ...names]);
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

export interface AssertionStyle {
  /** Assertions are methods of the test's parameter, which the result calls `t`. */
  hasContext?: boolean;
  /** An expression for a mock that nothing has called. */
  mock?: string;
}

/** `$1` and `$2` stand for two different numbers. */
export function failingAssertions(root: Node, callees: readonly Node[], style: AssertionStyle): string[] {
  const bindings = new Map([["assert", ""], ...bindingsOf(root, /^(node:|uvu\/)?assert(\/strict)?$/)]);
  const contexts = style.hasContext ? firstParameters(root) : new Set<string>();
  const mock = style.mock ?? (/\bvi\./.test(root.text) ? "vi.fn()" : "jest.fn()");
  return unique(
    callees.flatMap(
      (callee) =>
        failingOnContext(callee.text, contexts) ??
        failingExpect(callee, mock) ??
        failingAssert(callee.text, bindings) ??
        [],
    ),
  );
}
