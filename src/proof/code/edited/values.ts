// Works out what can be known of a term without running it, so that two ways to write one value become one.
import { sha256 } from "../../../core/hash.js";
import * as t from "../../../syntax/terms.js";

const keys = new WeakMap<t.Term, string>();

/** Equal for terms that are alike, wherever they stand. */
export function keyOf(term: t.Term): string {
  const known = keys.get(term);
  if (known) return known;
  const spelled = `${term.op}${JSON.stringify(term.value)}(${term.args.map(keyOf).join()})`;
  const key = spelled.length > 200 ? sha256(spelled) : spelled;
  keys.set(term, key);
  return key;
}

export const isSame = (a: t.Term, b: t.Term) => keyOf(a) === keyOf(b);
export const isScalar = ({ op }: t.Term) => op === "text" || op === "number" || op === "constant";
export const isCollection = ({ op }: t.Term) => op === "sequence" || op === "record";
export const holds = (whole: t.Term, part: t.Term) => [...t.partsOf(whole)].some((each) => isSame(each, part));

export function shareACall(a: t.Term, b: t.Term): boolean {
  return [...t.partsOf(a)].some((part) => part.op === "invoke" && holds(b, part));
}

export function isLiteral(term: t.Term): boolean {
  return [...t.partsOf(term)].every((each) => isScalar(each) || isCollection(each) || each.op === "entry");
}

/** Undefined unless the term is a value whose truth is the same in every language. */
export function truthOf(term: t.Term): boolean | undefined {
  if (term.op === "constant") return term.value === "true";
  if (term.op === "number") return term.value !== "0";
  if (term.op === "text") return term.value !== "";
  return term.op === "closure" || (isCollection(term) && term.args.length > 0) ? true : undefined;
}

const truth = (value: boolean) => (value ? t.TRUE : t.FALSE);
const isSpread = ({ op, value }: t.Term) => op === "other" && value === "spread";
export const isRelation = ({ op }: t.Term) =>
  ["not", "and", "or", "equal", "less", "contains", "instance"].includes(op);

/** The items of a collection that is written out in full. */
export function itemsOf(term: t.Term): readonly t.Term[] | undefined {
  return isCollection(term) && !term.args.some(isSpread) ? term.args : undefined;
}

export function fieldOf(record: t.Term, key: t.Term): t.Term | undefined {
  const entry = itemsOf(record)?.findLast((each) => each.op === "entry" && isSame(t.arg(each, 0), key));
  return entry && t.arg(entry, 1);
}

function negation(operand: t.Term): t.Term | undefined {
  const known = truthOf(operand);
  if (known !== undefined) return truth(!known);
  const [a, b] = [t.arg(operand, 0), t.arg(operand, 1)];
  if (operand.op === "not") return a;
  if (operand.op === "less") return operand.value ? t.less(b, a) : t.atMost(b, a);
  if (operand.op === "equal") return t.not(t.equal(a, b));
  if (operand.op !== "and" && operand.op !== "or") return undefined;
  return simplified(t.term(operand.op === "and" ? "or" : "and", operand.args.map(opposite)));
}

export const opposite = (term: t.Term) => simplified(t.not(term));

function junction({ op, args }: t.Term): t.Term {
  const flat = args.flatMap((each) => (each.op === op ? each.args : [each]));
  const deciding = flat.findIndex((each) => truthOf(each) === (op === "or"));
  const open = flat.filter((each, index) => truthOf(each) === undefined || index === deciding);
  const [only = flat.at(-1) ?? truth(op === "and"), second] = open;
  return second && open[0] !== flat[deciding] ? t.term(op, open) : only;
}

function equality(term: t.Term): t.Term {
  const [first, second] = [t.arg(term, 0), t.arg(term, 1)];
  const rank = (side: t.Term) => (isScalar(side) ? 3 : isCollection(side) ? 2 : isInexact(side) ? 1 : 0);
  const [a, b] = rank(first) > rank(second) ? [second, first] : [first, second];
  if (isScalar(a)) return truth(a.value === "zero" || b.value === "zero" ? truthOf(a) === truthOf(b) : isSame(a, b));
  if (b.op === "constant" && b.value === "null" && truthOf(a)) return t.FALSE;
  if (b.op === "constant" && isRelation(a) && a.op !== "or" && a.op !== "and") return truthOf(b) ? a : opposite(a);
  if (a.op === "when" && isScalar(b) && a.args.slice(1).every(isScalar)) {
    const [then, otherwise] = a.args.slice(1).map((each) => isSame(each, b));
    if (then !== otherwise) return then ? t.arg(a, 0) : opposite(t.arg(a, 0));
  }
  const [items, others] = [itemsOf(a), itemsOf(b)];
  if (a.op === "sequence" && b.op === "sequence" && items?.length && items.length === others?.length)
    return simplified(t.and(...items.map((item, index) => simplified({ ...term, args: [item, t.arg(b, index)] }))));
  return t.term("equal", [a, b], term.value);
}

export const isInexact = ({ op }: t.Term) => op === "wildcard" || op === "approximately";

const MOST_REPEATS = 100;
const ARITHMETIC = t.byName<(a: number, b: number) => number>({
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "**": (a, b) => a ** b,
});

function joined(parts: readonly t.Term[]): t.Term {
  const merged: t.Term[] = [];
  for (const part of parts.flatMap((each) => (each.value === "join" && each.op === "other" ? each.args : [each]))) {
    const last = merged.at(-1);
    if (!isScalar(part)) merged.push(part);
    else if (last?.op === "text") merged[merged.length - 1] = t.text(last.value + part.value);
    else merged.push(t.text(part.value));
  }
  const [only = t.text("")] = merged;
  return merged.length <= 1 && only.op === "text" ? only : t.other("join", ...merged);
}

function operation(term: t.Term): t.Term | undefined {
  const [{ value, args }, a, b] = [term, t.arg(term, 0), t.arg(term, 1)];
  if (value === "join" || (value === "+" && args.some(({ op }) => op === "text"))) return joined(args);
  if (value === "+" && a.op === "sequence" && b.op === "sequence") return t.sequence([...a.args, ...b.args]);
  if (
    value === "*" &&
    a.op === "sequence" &&
    b.op === "number" &&
    (a.args.length || 1) * Number(b.value) <= MOST_REPEATS
  )
    return t.sequence(Array.from({ length: Number(b.value) }, () => a.args).flat());
  const result = a.op === "number" && b.op === "number" && ARITHMETIC.get(value)?.(Number(a.value), Number(b.value));
  return typeof result === "number" ? t.number(result) : undefined;
}

function viewed({ value, args: [of = t.NULL] }: t.Term): t.Term | undefined {
  const items = itemsOf(of);
  if (value === "length") return of.op === "text" ? t.number(of.value.length) : items && t.number(items.length);
  if (value !== "entries" || !items) return undefined;
  return t.sequence(items.map((item, index) => t.sequence(item.op === "entry" ? item.args : [t.number(index), item])));
}

function picked(owner: t.Term, key: t.Term): t.Term | undefined {
  if (owner.op === "record") return fieldOf(owner, key);
  if (owner.op === "sequence") return /^-?\d+$/.test(key.value) ? itemsOf(owner)?.at(Number(key.value)) : undefined;
  // A loop over the entries takes the same items as a loop over the collection.
  const over = owner.op === "each" && t.arg(owner, 0);
  return over && over.op === "view" && over.value === "entries" && key.value === "1"
    ? t.term("each", over.args)
    : undefined;
}

function simpler(term: t.Term): t.Term | undefined {
  const [{ op, value, args }, a, b] = [term, t.arg(term, 0), t.arg(term, 1)];
  switch (op) {
    case "not":
      return negation(a);
    case "and":
    case "or":
      return junction(term);
    case "equal":
      return equality(term);
    case "less":
      if (a.op !== "number" || b.op !== "number") return undefined;
      return truth(Number(a.value) < Number(b.value) || (value !== "" && isSame(a, b)));
    case "contains":
      if (a.op === "text" && b.op === "text") return truth(a.value.includes(b.value));
      return a.op === "sequence" && isScalar(b) && a.args.every(isScalar) ? truth(holds(a, b)) : undefined;
    case "member":
      return picked(a, t.text(value));
    case "element":
      return isScalar(b) ? picked(a, b) : undefined;
    case "sequence":
    case "record": {
      const items = args.flatMap((each) => (isSpread(each) && t.arg(each, 0).op === op ? t.arg(each, 0).args : [each]));
      return t.term(op, items);
    }
    case "when":
      if (isSame(b, t.TRUE) && isSame(t.arg(term, 2), t.FALSE)) return a;
      if (isSame(b, t.FALSE) && isSame(t.arg(term, 2), t.TRUE)) return opposite(a);
      return truthOf(a) === undefined && !isSame(b, t.arg(term, 2)) ? undefined : t.arg(term, truthOf(a) ? 1 : 2);
    case "view":
      return viewed(term);
    case "other":
      return operation(term);
    default:
      return undefined;
  }
}

/** Its parts must be simplified already. */
export function simplified(term: t.Term): t.Term {
  const result = simpler(term) ?? term;
  // Taken now, a key never needs a deep recursion.
  keyOf(result);
  return result;
}
