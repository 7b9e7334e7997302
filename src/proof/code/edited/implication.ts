// Whether one assertion is at least as strict as another. In doubt, it is not.
import * as t from "../../../syntax/terms.js";
import type { Assertion } from "./assertions.js";
import {
  fieldOf,
  holds,
  isCollection,
  isInexact,
  isLiteral,
  isRelation,
  isSame,
  isScalar,
  simplified,
  truthOf,
} from "./values.js";

type Rule = (next: t.Term, old: t.Term) => boolean;

const sidesOf = (relation: t.Term) => [t.arg(relation, 0), t.arg(relation, 1)] as const;
const isAtMost = (a: t.Term, b: t.Term) => isSame(a, b) || truthOf(simplified(t.atMost(a, b))) === true;
const strictnessOf = ({ value }: t.Term) => ["coercing", "", "strict"].indexOf(value);

/** Whether every value that matches `next` matches `old`. */
function refines(next: t.Term, old: t.Term): boolean {
  if (isSame(next, old)) return true;
  if (old.op === "wildcard") return next.op !== "wildcard" || (old.args.length === 0 && next.args.length > 0);
  if (old.op === "approximately") {
    if (next.op !== old.op) return isSame(next, t.arg(old, 0));
    return next.args.every((each, index) => (index === 0 ? isSame : isAtMost)(each, t.arg(old, index)));
  }
  if (next.op !== old.op || !isCollection(old) || next.args.length !== old.args.length) return false;
  return old.op === "record"
    ? hasFields(next, old)
    : old.args.every((each, index) => refines(t.arg(next, index), each));
}

function hasFields(next: t.Term, old: t.Term): boolean {
  return old.args.every((entry) => {
    const value = fieldOf(next, t.arg(entry, 0));
    return value !== undefined && refines(value, t.arg(entry, 1));
  });
}

const closerEquality: Rule = (next, old) => {
  if (next.op !== "equal" || old.op !== "equal") return false;
  const [[subject, expected], [a, b]] = [sidesOf(old), sidesOf(next)];
  // Identity and equality are one for a number or a text. Libraries differ in what their plain deep equality coerces.
  const least = isScalar(expected) ? Math.min(strictnessOf(old), 1) : old.value === "strict" ? 2 : 0;
  if (strictnessOf(next) < least || isSame(a, b)) return false;
  return (isSame(a, subject) && refines(b, expected)) || (isSame(b, subject) && isSame(a, expected));
};

function substituted(whole: t.Term, part: t.Term, value: t.Term, done = new Map<t.Term, t.Term>()): t.Term {
  if (isSame(whole, part)) return value;
  const result =
    done.get(whole) ?? simplified({ ...whole, args: whole.args.map((each) => substituted(each, part, value, done)) });
  done.set(whole, result);
  return result;
}

/** A value that is pinned settles whatever was said of it alone. The frozen suite shows that the old claim holds. */
const pinnedValue: Rule = (next, old) => {
  const [subject, value] = sidesOf(next);
  if (next.op !== "equal" || !isLiteral(value) || !holds(old, subject)) return false;
  if (old.op === "equal" && old.args.some((side) => isSame(side, subject))) return false;
  const rest = substituted(old.op === "instance" ? t.view("type", t.arg(old, 0)) : old, subject, value);
  return truthOf(rest) ?? [...t.partsOf(rest)].every(({ op }) => op !== "name" && op !== "variable");
};

/** The value that a claim only says is there: not null, or true in a condition. */
function presentIn(old: t.Term): t.Term {
  const [value, other] = sidesOf(t.arg(old, 0));
  return old.op === "not" && t.arg(old, 0).op === "equal" && isSame(other, t.NULL) ? value : old;
}

const presence: Rule = (next, old) => {
  const [value, [a, b]] = [presentIn(old), sidesOf(next)];
  if (isRelation(value)) return false;
  const isPartOf = (part: t.Term): boolean =>
    ["member", "element", "invoke"].includes(part.op) && (isSame(t.arg(part, 0), value) || isPartOf(t.arg(part, 0)));
  if (next.op === "equal" && isSame(a, value)) return truthOf(b) ?? !(isInexact(b) || holds(b, a));
  if ((next.op === "contains" || next.op === "instance") && isSame(a, value)) return b.op !== "wildcard";
  if (isSame(next, value) || [next, a, b].some(isPartOf)) return true;
  const isPositive = (size: t.Term) => [closerBound, pinnedValue].some((rule) => rule(next, t.less(t.number(0), size)));
  return isPositive(value) || isPositive(t.lengthOf(value));
};

const closerBound: Rule = (next, old) => {
  if (next.op !== "less") return false;
  const [low, high] = sidesOf(next);
  const isBeyond = (from: t.Term, to: t.Term) =>
    isAtMost(from, low) &&
    isAtMost(high, to) &&
    (old.value !== "" || next.value === "" || !isSame(from, low) || !isSame(high, to));
  if (old.op === "less") return isBeyond(...sidesOf(old));
  const [a, b] = sidesOf(t.arg(old, 0));
  return old.op === "not" && t.arg(old, 0).op === "equal" && (isBeyond(a, b) || isBeyond(b, a));
};

/** Whether a list of allowed values has only lost some. */
function isSubset(next: t.Term, old: t.Term): boolean {
  if (isSame(next, old)) return true;
  if (next.op !== old.op) return false;
  if (old.op === "sequence") return next.args.every((item) => old.args.some((each) => isSame(each, item)));
  const isAlike = (old.op === "when" || old.op === "variable") && next.args.length === old.args.length;
  return isAlike && next.args.every((each, index) => isSubset(each, t.arg(old, index)));
}

const largerPart: Rule = (next, old) => {
  if (next.op === "not" && old.op === "not") return largerPart(t.arg(old, 0), t.arg(next, 0));
  if (old.op !== "contains") return false;
  const [[whole, part], [a, b]] = [sidesOf(old), sidesOf(next)];
  if (whole.op === "sequence" && isSame(a, part) && next.op === "equal")
    return whole.args.some((item) => isSame(item, b));
  if (next.op !== "contains" && next.op !== "equal") return false;
  if (next.op === "contains" && isSame(b, part)) return isSubset(a, whole);
  if (!isSame(a, whole)) return false;
  if (b.op === "record" && part.op === "record") return hasFields(b, part);
  const textOf = (each: t.Term) => (each.value === "pattern" && each.op === "other" ? t.arg(each, 0) : each);
  const [longer, shorter] = [textOf(b), textOf(part)];
  if (longer.op !== "text" || shorter.op !== "text") return false;
  // In a pattern, more text can match more.
  const added = longer.value.replace(shorter.value, "\0");
  return added.includes("\0") && !/\||\0[?*{]|\0\)[?*]/.test(added);
};

const narrowerType: Rule = (next, old) => {
  const [[value, type], [a, b]] = [sidesOf(old), sidesOf(next)];
  if (next.op !== "instance" || old.op !== "instance" || !isSame(a, value)) return false;
  const typesIn = (each: t.Term) => (each.op === "sequence" ? each.args : [each]);
  const breadthOf = (each: t.Term) => (each.op === "wildcard" ? Number(each.value) : 0);
  return typesIn(b).every((one) => typesIn(type).some((each) => isSame(one, each) || breadthOf(one) < breadthOf(each)));
};

const callStillMade: Rule = (next, old) =>
  old.op === "succeeds" &&
  next.op !== "succeeds" &&
  holds(next, t.arg(old, 0)) &&
  ![...t.partsOf(next)].some(({ op }) => op === "thrown");

const RULES = [isSame, closerEquality, pinnedValue, presence, closerBound, largerPart, narrowerType, callStillMade];

/** A test that moves may have to name its subject's module. */
function isQualified(long: t.Term, short: t.Term): boolean {
  return (
    short.op === "name" && long.op === "member" && /^[^.].*\./.test(t.dottedName(long)) && long.value === short.value
  );
}

/** Where a term stands: in the claim itself, or in what goes into the code under test. */
type Position = "claim" | "operand" | "input";

/** Whether `next` is `old` with more data going in: more rows or fields, and if allowed more arguments. */
function isExtended(next: t.Term, old: t.Term, mayGainArguments: boolean, position: Position = "claim"): boolean {
  if (isSame(next, old) || isQualified(next, old) || isQualified(old, next)) return true;
  if (next.op === "awaited" && old.op !== "awaited") return isExtended(t.arg(next, 0), old, mayGainArguments, position);
  if (next.op !== old.op || next.value !== old.value || isInexact(old)) return false;
  // The arguments of a call that is the whole claim say what is expected: a prefix, a pattern, a tolerance.
  const takesInputs = position !== "claim" && (old.op === "invoke" || old.op === "element");
  const inside =
    position === "input" || takesInputs || old.op === "each" ? "input" : old.op === "not" ? position : "operand";
  const mayGrow = isCollection(old) ? position === "input" : old.op === "invoke" && takesInputs && mayGainArguments;
  if (!mayGrow && next.args.length !== old.args.length) return false;
  let kept = 0;
  for (const part of next.args) {
    if (kept < old.args.length && isExtended(part, t.arg(old, kept), mayGainArguments, inside)) kept++;
    else if (!mayGrow) return false;
  }
  return kept === old.args.length;
}

export function implies(next: Assertion, old: Assertion): boolean {
  const isWrittenAlike = isSame(next.written, old.written);
  const settles = (one: t.Term, other: t.Term) =>
    RULES.some((rule) => rule(one, other)) || isExtended(one, other, isWrittenAlike);
  return (
    next.alternatives.length > 0 &&
    next.alternatives.every((one) => old.alternatives.some((other) => settles(one, other)))
  );
}
