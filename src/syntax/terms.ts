// Test code in a form that no language owns. An ecosystem translates into it, and the proof compares it.

/** Each comment gives the term's `args`, then what its `value` is, if it has one. */
export type Op =
  | "name" // ; the name
  | "text" // ; the text
  | "number" // ; the number
  | "constant" // ; true, false, null, or zero for a field that a literal leaves out
  | "member" // owner; the member's name
  | "element" // owner, index
  | "invoke" // callee, ...arguments; "asserting" if unknown code is called to assert something
  | "named" // value; the name of the argument or field
  | "sequence" // ...items
  | "record" // ...entries
  | "entry" // key, value
  | "closure" // sequence of parameters, body; "async" if it is
  | "awaited" // value
  | "view" // value, ...arguments; a built-in that shows a part of the value, such as its length
  | "wildcard" // ...arguments; an expected value that many values match
  | "approximately" // value, ...tolerances
  | "thrown" // code. The error that the code throws
  | "checked" // value; the method that fails the test unless the value is of one kind, and gives what is inside
  | "variable" // first value. It may have changed since
  | "each" // collection. Any one of its items
  | "other" // ...parts; the operator, or the kind of syntax
  | Relation
  | Statement;

type Relation =
  | "not" // claim
  | "and" // ...claims
  | "or" // ...claims
  | "equal" // a, b; "strict" or "coercing" if it is
  | "less" // a, b; "or equal" if it is
  | "contains" // whole, part or pattern
  | "instance" // value, type. A general type is a wildcard whose value is its breadth
  | "throws" // thrown
  | "succeeds" // invoke
  | "planned"; // The test states how many assertions must run

type Statement =
  | "steps" // ...statements
  | "bind" // target, value
  | "changes" // name. It is assigned again, or its address is taken
  | "define" // closure; its name
  | "register" // closure. Something else may call it; `HOOK`, or the name by which tests ask for its result
  | "when" // condition, then, otherwise
  | "repeat" // target, collection, body; "keys" if the target takes the keys and not the items
  | "attempt" // body, handler
  | "exit" // result; return, continue, break, throw or skip
  | "claim" // what is asserted; "async" if it must be awaited
  | "test" // title, closure; "subtest" if it is never a test by itself, "skipped" if it is turned off
  | "group"; // title, closure

export interface Place {
  line: number;
  text: string;
  /** Offsets in the file. */
  start: number;
  end: number;
}

export interface Term {
  op: Op;
  args: readonly Term[];
  value: string;
  at?: Place;
}

export const term = (op: Op, args: readonly Term[] = [], value = ""): Term => ({ op, args, value });

export const TRUE = term("constant", [], "true");
export const FALSE = term("constant", [], "false");
export const NULL = term("constant", [], "null");
export const NOTHING = term("steps");
export const FAIL = term("claim", [FALSE]);

export const name = (value: string) => term("name", [], value);
export const text = (value: string) => term("text", [], value);
export const number = (value: number) => term("number", [], String(value));
export const member = (owner: Term, value: string) => term("member", [owner], value);
export const invoke = (callee: Term, ...args: Term[]) => term("invoke", [callee, ...args]);
export const sequence = (items: readonly Term[]) => term("sequence", items);
export const steps = (...statements: Term[]) => term("steps", statements);
export const bind = (target: Term, value: Term) => term("bind", [target, value]);
export const when = (condition: Term, then: Term, otherwise = NOTHING) => term("when", [condition, then, otherwise]);
export const closure = (parameters: readonly Term[], body: Term, isAsync = false) =>
  term("closure", [sequence(parameters), body], isAsync ? "async" : "");
export const exit = (kind: "return" | "continue" | "break" | "throw" | "skip", result = NULL) =>
  term("exit", [result], kind);
export const view = (value: string, ...args: Term[]) => term("view", args, value);
export const other = (value: string, ...args: Term[]) => term("other", args, value);

export const claim = (asserted: Term, isAsync = false) => term("claim", [asserted], isAsync ? "async" : "");
export const not = (operand: Term) => term("not", [operand]);
export const and = (...operands: Term[]) => term("and", operands);
export const or = (...operands: Term[]) => term("or", operands);
export const equal = (a: Term, b: Term) => term("equal", [a, b]);
export const strictlyEqual = (a: Term, b: Term) => term("equal", [a, b], "strict");
export const less = (a: Term, b: Term) => term("less", [a, b]);
export const atMost = (a: Term, b: Term) => term("less", [a, b], "or equal");
export const greater = (a: Term, b: Term) => less(b, a);
export const atLeast = (a: Term, b: Term) => atMost(b, a);
export const isNull = (a: Term) => equal(a, NULL);
export const contains = (whole: Term, part: Term) => term("contains", [whole, part]);
export const instance = (value: Term, type: Term) => term("instance", [value, type]);
export const lengthOf = (value: Term) => view("length", value);
export const approximately = (value: Term, absolute: Term, relative = number(0)) =>
  term("approximately", [value, absolute, relative]);
/** The tolerance of a comparison to so many decimal places. */
export const toPlaces = (places: Term) => other("/", other("**", number(10), other("-", number(0), places)), number(2));
/** A type that many errors have. The greater its breadth, the more. */
export const generalType = (type: Term, breadth: number) => term("wildcard", [type], String(breadth));

/** Marks code that runs before the tests beside it, and sets their variables. */
export const HOOK = "(hook)";

/** Asserts nothing that can be read here, but must stay as it is. */
export const asserting = (call: Term): Term => ({ ...call, value: "asserting" });

/** Data that tests read in a way that cannot be followed: no row of it may go. */
export const rowsOf = (table: Term) => term("repeat", [name("(row)"), table, claim(view("row", name("(row)")))]);

/** The error that `throwing` catches. */
export const ERROR = name("(error)");

/** Asserts that code throws, and whatever else is given of `ERROR`. */
export function throwing(code: Term, ofError: readonly Term[], isAsync = false): Term {
  return steps(bind(ERROR, term("thrown", [code])), claim(and(term("throws", [ERROR]), ...ofError), isAsync));
}

/** Makes a relation from an assertion's arguments. */
export type Matcher = (a: Term, b: Term, c?: Term) => Term;

/** Each key is a list of names, parted by spaces. */
export function byName<T>(table: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(Object.entries(table).flatMap(([names, value]) => names.split(" ").map((each) => [each, value])));
}

export const negated =
  (matcher: Matcher): Matcher =>
  (...args) =>
    not(matcher(...args));

const OPERATORS = byName<Matcher>({
  "==": equal,
  "!=": negated(equal),
  "=== is": strictlyEqual,
  "!==": negated(strictlyEqual),
  "<": less,
  "<=": atMost,
  ">": greater,
  ">=": atLeast,
  "&& and": (a, b) => and(a, b),
  "|| or": (a, b) => or(a, b),
});

export function operation(operator: string, a: Term, b: Term): Term {
  return OPERATORS.get(operator)?.(a, b) ?? other(operator, a, b);
}

export function arg({ args }: Term, index: number): Term {
  return args[index] ?? NULL;
}

/** `a.b.c` for a name or a chain of members. Whatever else starts the chain is left empty. */
export function dottedName(each: Term): string {
  if (each.op === "member") return `${dottedName(arg(each, 0))}.${each.value}`;
  return each.op === "name" ? each.value : "";
}

/** A part that is shared comes once. */
export function* partsOf(whole: Term): Generator<Term> {
  const seen = new Set([whole]);
  for (const next of seen) {
    yield next;
    for (const part of next.args) seen.add(part);
  }
}

/** What a file defines itself is no library's assertion, whatever it is called. */
export function definedIn(code: Term): Set<string> {
  return new Set([...partsOf(code)].filter(({ op }) => op === "define").map(({ value }) => value));
}

/** Replaces terms from the outside in. A replacement keeps the place of what it replaces. */
export function rewritten(whole: Term, replace: (each: Term) => Term | undefined): Term {
  const replacement = replace(whole);
  const isPart = replacement && whole.args.some((part) => part === replacement || part.args.includes(replacement));
  if (isPart) return rewritten(replacement, replace);
  const next = replacement ?? whole;
  return { ...next, at: whole.at ?? next.at, args: next.args.map((part) => rewritten(part, replace)) };
}
