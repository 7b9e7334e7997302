// What a test asserts, with its variables, helpers and tables worked in.
import * as t from "../../../syntax/terms.js";
import { isLiteral, keyOf, opposite, simplified, truthOf } from "./values.js";

export interface Assertion {
  /** One of these must hold: what is asserted, or the opposite of a condition under which it is. */
  alternatives: readonly t.Term[];
  key: string;
  /** The assertion as it stands in the code, before any name in it is looked up. */
  written: t.Term;
  /** A `call` only has to return. A `statement` is a call whose result nothing takes. */
  kind: "claim" | "statement" | "call";
}

export interface StaticTest {
  /** A helper that nothing in sight calls is compared by itself, and so is the code outside any test. */
  kind: "test" | "helper" | "file";
  path: string;
  /** The titles of its groups, then its own. */
  titles: readonly t.Term[];
  name: string;
  line: number;
  code: string;
  assertions: Assertion[];
}

/** Beyond this, a claim stays in one piece. */
const MOST_CLAUSES = 64;

/** The clauses that must all hold, each as its alternatives. */
function clausesOf(claim: t.Term): t.Term[][] {
  const known = truthOf(claim);
  if (known !== undefined) return known ? [] : [[]];
  if (claim.op === "and") return claim.args.flatMap(clausesOf);
  if (claim.op !== "or") return [[claim]];
  return claim.args.reduce<t.Term[][]>(
    (clauses, operand) => {
      const own = clausesOf(operand);
      const parts = clauses.length > 1 && clauses.length * own.length > MOST_CLAUSES ? [[operand]] : own;
      return clauses.flatMap((clause) => parts.map((part) => [...clause, ...part]));
    },
    [[]],
  );
}

function assertionOf(clause: readonly t.Term[], { written, kind }: Pick<Assertion, "written" | "kind">): Assertion {
  const byKey = new Map(clause.map((each) => [keyOf(each), each]));
  return { written, kind, alternatives: [...byKey.values()], key: [...byKey.keys()].sort().join("|") };
}

/** Nothing, if the claim cannot fail. */
export function assertionsOf(
  claim: t.Term,
  conditions: readonly t.Term[],
  about: Pick<Assertion, "written" | "kind">,
): Assertion[] {
  return clausesOf(simplified(t.or(...conditions.map(opposite), claim))).map((clause) => assertionOf(clause, about));
}

/** A condition that the test also asserts is no condition. */
export function withoutSettledConditions(assertions: readonly Assertion[]): Assertion[] {
  const outright = assertions.filter(({ kind, alternatives }) => kind === "claim" && alternatives.length === 1);
  const excluded = new Set(outright.flatMap(({ alternatives }) => alternatives.map(opposite)).map(keyOf));
  return assertions.map((each) => {
    const open = each.alternatives.filter((one, index, all) => index === all.length - 1 || !excluded.has(keyOf(one)));
    return open.length < each.alternatives.length ? assertionOf(open, each) : each;
  });
}

const ASSERTING_NAME = /^_*(assert|check|verify|expect|ensure|compare|should|must)/i;

function callOf({ alternatives }: Assertion): t.Term {
  return t.arg(alternatives.at(-1) ?? t.NULL, 0);
}

/** A step that gives data to an object is part of what is later asserted of that object. */
function stepsIn(assertions: readonly Assertion[]): Assertion[] {
  const readLater = new Set<string>();
  return assertions.toReversed().filter((each) => {
    if (each.kind === "claim") for (const part of t.partsOf(t.sequence(each.alternatives))) readLater.add(keyOf(part));
    const [callee = t.NULL, ...args] = callOf(each).args;
    const receiver = t.arg(callee, 0);
    const givesData = args.length > 0 && args.every(isLiteral);
    return each.kind === "statement" && givesData && receiver.op === "invoke" && readLater.has(keyOf(receiver));
  });
}

/** What a later version of the test must keep. */
export function obligationsOf({ kind, assertions }: StaticTest): Assertion[] {
  const claims = assertions.filter((each) => each.kind === "claim");
  const asserting = assertions.filter((each) => {
    const call = callOf(each);
    return each.kind === "statement" && (call.value === "asserting" || ASSERTING_NAME.test(t.arg(call, 0).value));
  });
  if (kind !== "test") return [...claims, ...asserting];
  // A test that asserts nothing shows that its calls return.
  if (claims.length + asserting.length === 0) return assertions;
  const isPlan = ({ alternatives }: Assertion) => alternatives.at(-1)?.op === "planned";
  // A stated count of assertions adds something only where one of them might not run.
  const mayNotRun = claims.some((each) => !isPlan(each) && each.alternatives.length > 1);
  return [...new Set([...claims.filter((each) => mayNotRun || !isPlan(each)), ...asserting, ...stepsIn(assertions)])];
}
