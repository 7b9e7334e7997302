// Branches, loops and the ways out of them, as conditions on the assertions that they hold.
import * as t from "../../../syntax/terms.js";
import { CAUGHT, type Context, conditionsOf, copyOf, fails, NOT_CAUGHT, noExits, under } from "./context.js";
import { Scope } from "./scope.js";
import { itemsOf, opposite, simplified, truthOf } from "./values.js";

export interface Evaluation {
  readonly hasStepsLeft: boolean;
  evaluate(code: t.Term, context: Context): t.Term;
  /** Evaluates terms whose values something takes. */
  valuesOf(terms: readonly t.Term[], context: Context): t.Term[];
  claim(code: t.Term, context: Context): t.Term;
}

/** An operand runs only if those before it leave the result open. */
function shortCircuit({ op, args }: t.Term, context: Context, evaluator: Evaluation): t.Term {
  let inner = context;
  const values = args.map((operand) => {
    const [value = t.NULL] = evaluator.valuesOf([operand], inner);
    inner = under(inner, op === "and" ? value : opposite(value));
    return value;
  });
  return simplified(t.term(op, values));
}

function branch(code: t.Term, context: Context, evaluator: Evaluation): t.Term {
  const [written, then, otherwise] = [t.arg(code, 0), t.arg(code, 1), t.arg(code, 2)];
  const [condition = t.TRUE] = evaluator.valuesOf([written], context);
  const known = truthOf(condition);
  if (known !== undefined) return evaluator.evaluate(known ? then : otherwise, context);
  const follow = (own: t.Term, other: t.Term, guard: t.Term) => {
    // The way out of a test that has failed hides nothing.
    const exits = fails(own, context) ? copyOf(context.exits) : context.exits;
    const scope = new Scope(context.scope);
    const guarded = fails(other, context) && !fails(own, context) ? context : under(context, guard);
    return { scope, value: evaluator.evaluate(own, { ...guarded, scope, exits, condition: written }) };
  };
  const [first, second] = [follow(then, otherwise, condition), follow(otherwise, then, opposite(condition))];
  context.scope.merge(condition, first.scope, second.scope);
  return simplified(t.when(condition, first.value, second.value));
}

function repeat(code: t.Term, context: Context, evaluator: Evaluation): t.Term {
  const [over = t.NULL] = evaluator.valuesOf([t.arg(code, 1)], context);
  const known = over.value === "while" && truthOf(t.arg(over, 0)) === false ? [] : itemsOf(over);
  const keyOrItem = (item: t.Term, index: number) =>
    item.op === "entry" ? t.arg(item, 0) : code.value === "keys" ? t.number(index) : item;
  const items = evaluator.hasStepsLeft ? known?.map(keyOrItem) : undefined;
  const collection = over.op === "view" && over.value === "entries" ? t.arg(over, 0) : over;
  const looping = { ...context, outer: conditionsOf(context), exits: { ...noExits(), return: context.exits.return } };
  const inner = items ? looping : under(looping, t.term("each", [collection]));
  const values = (items ?? [t.term("each", [over], code.value)]).map((item) => {
    // A test that is declared here keeps this round's values.
    const scope = new Scope(context.scope);
    scope.bind(t.arg(code, 0), item);
    const targets = new Set(scope.own.keys());
    const value = evaluator.evaluate(t.arg(code, 2), { ...inner, scope, exits: { ...inner.exits, continue: [] } });
    for (const [name, bound] of scope.own) if (!targets.has(name)) context.scope.own.set(name, bound);
    return value;
  });
  if (values.length > 0 && values.every(({ op }) => op === "steps")) return t.NOTHING;
  return items ? t.sequence(values) : t.other("repeated", collection, ...values);
}

function leave(code: t.Term, context: Context, evaluator: Evaluation): t.Term {
  const [value = t.NULL] = evaluator.valuesOf(code.args, context);
  const condition = simplified(t.and(...context.branches));
  if (fails(code, context)) return evaluator.claim(t.FAIL, context);
  if (code.value === "skip" && !(context.isSubtest && truthOf(condition))) {
    context.skips.push(opposite(condition));
    return t.NOTHING;
  }
  if (code.value === "return") context.results.push([condition, value]);
  context.exits[code.value === "break" || code.value === "continue" ? code.value : "return"].push(opposite(condition));
  return code.value === "throw" ? value : t.NOTHING;
}

function attempt(code: t.Term, context: Context, evaluator: Evaluation): t.Term {
  const [{ scope }, body, handler] = [context, t.arg(code, 0), t.arg(code, 1)];
  const value = evaluator.evaluate(
    body,
    fails(handler, { ...context, mayThrow: false }) ? context : under(context, NOT_CAUGHT),
  );
  const handling = new Scope(scope);
  evaluator.evaluate(handler, { ...under(context, CAUGHT), scope: handling });
  scope.merge(CAUGHT, handling, new Scope(scope));
  return value;
}

export const CONTROL_FLOW: Partial<Record<t.Op, typeof branch>> = {
  and: shortCircuit,
  or: shortCircuit,
  when: branch,
  repeat,
  attempt,
  exit: leave,
};
