// Follows test code without running it, and collects each test's assertions with the conditions under which they run.
import { squeezed } from "../../../syntax/nodes.js";
import * as t from "../../../syntax/terms.js";
import { type Assertion, assertionsOf, type StaticTest, withoutSettledConditions } from "./assertions.js";
import {
  AWAITED,
  CALLED_BACK,
  type Context,
  conditionsOf,
  NOT_CAUGHT,
  NOT_SKIPPED,
  noExits,
  under,
} from "./context.js";
import { CONTROL_FLOW, type Evaluation } from "./control-flow.js";
import { Scope } from "./scope.js";
import { isCollection, isScalar, shareACall, simplified, truthOf } from "./values.js";

/** After so many terms, loops are not unrolled and helpers not followed. */
const MOST_STEPS = 1_000_000;

const titleOf = (title: t.Term): string =>
  isScalar(title) ? title.value : title.value === "join" ? title.args.map(titleOf).join("") : "…";

/** Evaluates the files of one side of a patch. */
export class Evaluator implements Evaluation {
  private readonly tests = new Map<string, StaticTest>();
  private readonly scopes = new WeakMap<t.Term, Scope>();
  private readonly followed = new Set<t.Term>();
  private readonly pendingTests: (() => void)[] = [];
  private readonly helpers: { definition: t.Term; closure: t.Term; context: Context }[] = [];
  private steps = 0;

  get hasStepsLeft(): boolean {
    return this.steps < MOST_STEPS;
  }

  /** Runs a file's top level, which fills its scope. */
  load(path: string, code: t.Term, scope: Scope): void {
    const test = this.declare("file", path, [t.text("(outside any test)")]);
    this.evaluate(code, {
      scope,
      test,
      groups: [],
      outer: [],
      branches: [],
      exits: noExits(),
      skips: [],
      results: [],
      stack: [],
    });
  }

  /** Follows the tests, once every file is loaded. */
  finish(): StaticTest[] {
    for (const follow of this.pendingTests) follow();
    for (const { definition, closure, context } of this.helpers.filter(
      ({ closure }) => !this.followed.has(t.arg(closure, 1)),
    )) {
      const test = this.declare("helper", context.test.path, [t.text(definition.value)], definition.at);
      this.call(closure, undefined, { ...context, test, isUsed: true, mayThrow: true });
    }
    return [...this.tests.values()].map((test) => ({ ...test, assertions: withoutSettledConditions(test.assertions) }));
  }

  /** The rows of a table, and other tests of one name, are one test. */
  private declare(kind: StaticTest["kind"], path: string, titles: readonly t.Term[], at?: t.Place): StaticTest {
    const name = titles.map(titleOf).join("::");
    const id = JSON.stringify([kind, path, name]);
    const test = this.tests.get(id) ?? {
      kind,
      path,
      titles,
      name,
      line: at?.line ?? 1,
      code: squeezed(at?.text ?? ""),
      assertions: [],
    };
    this.tests.set(id, test);
    return test;
  }

  private record(claim: t.Term, context: Context, about: Pick<Assertion, "written" | "kind">): void {
    const conditions = conditionsOf(context);
    // A skip on another platform is the runner's to report. One that depends on the result hides a failure.
    const skips = context.skips.filter((skip) => shareACall(skip, t.and(claim, ...conditions)));
    context.test.assertions.push(...assertionsOf(claim, [...conditions, ...skips], about));
  }

  valuesOf(terms: readonly t.Term[], context: Context): t.Term[] {
    const inner = context.isUsed ? context : { ...context, isUsed: true };
    return terms.map((each) => this.evaluate(each, inner));
  }

  evaluate(code: t.Term, context: Context): t.Term {
    this.steps++;
    const [{ scope }, a, b] = [context, t.arg(code, 0), t.arg(code, 1)];
    switch (code.op) {
      case "name":
        return scope.get(code.value) ?? code;
      case "member":
        return (a.op === "name" && scope.get(`${a.value}.${code.value}`)) || this.compute(code, context);
      case "closure":
        return this.capture(code, scope);
      case "define":
        return t.NOTHING;
      case "steps":
        return this.run(code.args, context);
      case "bind":
        return this.assign(a, b, context);
      case "changes":
        for (const { op, value } of code.args) if (op === "name") scope.change(value);
        return t.NOTHING;
      case "register":
        return this.register(code, context);
      case "invoke":
        return this.invoke(code, context);
      case "claim":
        return this.claim(code, context);
      case "checked": {
        const value = simplified(t.view(code.value, ...this.valuesOf(code.args, context)));
        this.record(value, context, { written: code, kind: "claim" });
        return value;
      }
      case "thrown": {
        const inner = { ...under(context, NOT_CAUGHT), exits: noExits(), mayThrow: true, isUsed: true };
        const value = this.evaluate(a, inner);
        return t.term("thrown", [this.scopes.has(value) ? this.call(value, [], inner) : value]);
      }
      case "test":
      case "group":
        return this.declareTest(code, context);
      default:
        return CONTROL_FLOW[code.op]?.(code, context, this) ?? this.compute(code, context);
    }
  }

  private compute({ op, args, value }: t.Term, context: Context): t.Term {
    return simplified(t.term(op, this.valuesOf(args, context), value));
  }

  private capture(code: t.Term, scope: Scope): t.Term {
    const closure = { ...code };
    this.scopes.set(closure, scope);
    return closure;
  }

  /** Gives the last value. */
  private run(statements: readonly t.Term[], context: Context): t.Term {
    const definitions = (each: t.Term): t.Term[] =>
      each.op === "steps" ? each.args.flatMap(definitions) : each.op === "define" ? [each] : [];
    for (const definition of statements.flatMap(definitions)) {
      const closure = this.capture(t.arg(definition, 0), context.scope);
      context.scope.own.set(definition.value, closure);
      if (context.test.kind === "file") this.helpers.push({ definition, closure, context });
    }
    const unused = context.isUsed ? { ...context, isUsed: false } : context;
    const values = statements.map((each, index) =>
      this.evaluate(each, index === statements.length - 1 ? context : unused),
    );
    return values.findLast((value) => value.op !== "steps") ?? t.NOTHING;
  }

  private assign(target: t.Term, code: t.Term, context: Context): t.Term {
    const [value = t.NULL] = this.valuesOf([code], context);
    if (target.op !== "member" && target.op !== "element") context.scope.bind(target, value);
    else if (t.arg(target, 0).op === "name")
      context.scope.change(t.arg(target, 0).value, this.handOver(value, context));
    else this.handOver(value, context);
    return value;
  }

  claim(code: t.Term, context: Context): t.Term {
    const [claim = t.TRUE] = this.valuesOf(code.args, context);
    const written = truthOf(t.arg(code, 0)) === false ? (context.condition ?? code) : code;
    this.record(claim, code.value === "async" && !context.isUsed ? under(context, AWAITED) : context, {
      written,
      kind: "claim",
    });
    return t.NOTHING;
  }

  private invoke(code: t.Term, context: Context): t.Term {
    const [callee = t.NULL, ...given] = this.valuesOf(code.args, context);
    const args = given.flatMap((each) => {
      const spread = each.op === "other" && each.value.startsWith("spread") && t.arg(each, 0);
      return !spread ? [each] : spread.op === "sequence" ? spread.args : [each.value === "spread" ? each : spread];
    });
    if (this.canFollow(callee, context))
      return this.call(callee, args, callee.value === "async" && !context.isUsed ? under(context, AWAITED) : context);
    const parts = [callee, ...args].map((each) => this.handOver(each, context));
    const call = simplified(t.term("invoke", parts, code.value));
    const kind = context.isUsed && code.value !== "asserting" ? "call" : "statement";
    this.record(t.term("succeeds", [call]), context, { written: code, kind });
    const receiver = t.arg(t.arg(code, 0), 0);
    if (!context.isUsed && receiver.op === "name")
      context.scope.change(receiver.value, t.text(callee.value), ...parts.slice(1));
    return call;
  }

  private canFollow(closure: t.Term, { stack }: Context): boolean {
    return this.scopes.has(closure) && this.hasStepsLeft && !stack.includes(t.arg(closure, 1));
  }

  /** Functions that are given to unknown code may be called by it. Each then stands for what it returns. */
  private handOver(value: t.Term, context: Context): t.Term {
    if (this.canFollow(value, context)) {
      const inner = { ...under(context, CALLED_BACK), mayThrow: true, isUsed: false };
      return t.other("function", this.call(value, undefined, inner));
    }
    const mayHoldOne = isCollection(value) || value.op === "entry" || value.op === "named";
    return mayHoldOne
      ? t.term(
          value.op,
          value.args.map((each) => this.handOver(each, context)),
          value.value,
        )
      : value;
  }

  /** A fixture's data is known by the fixture's name. What a hook binds is known to the tests beside it. */
  private register(code: t.Term, context: Context): t.Term {
    const [closure = t.NULL] = this.valuesOf(code.args, context);
    if (!this.canFollow(closure, context)) return t.NOTHING;
    const inner = { ...under(context, CALLED_BACK), mayThrow: true };
    const result = this.call(closure, undefined, inner, code.value === t.HOOK ? context.scope : undefined);
    if (code.value && (isCollection(result) || isScalar(result) || this.scopes.has(result)))
      context.scope.bind(t.name(code.value), result);
    return t.NOTHING;
  }

  /** Without `args`, the caller is unknown, and only what is returned outright is the result. */
  private call(closure: t.Term, args: readonly t.Term[] | undefined, context: Context, shared?: Scope): t.Term {
    const [parameters, body] = [t.arg(closure, 0).args, t.arg(closure, 1)];
    const scope = shared ?? new Scope(this.scopes.get(closure) ?? context.scope, context.stack.length === 0);
    const positional = args?.filter(({ op }) => op !== "named");
    for (const [index, parameter] of shared ? [] : parameters.entries()) {
      if (parameter.op === "other") {
        scope.bind(t.arg(parameter, 0), t.sequence(positional?.slice(index) ?? []));
        continue;
      }
      const named = args?.find(({ op, value }) => op === "named" && value === parameter.value)?.args[0];
      const unsaid = () =>
        args ? this.evaluate(t.arg(parameter, 0), { ...context, scope }) : t.other(`argument ${index}`);
      const value = named ?? positional?.[index] ?? unsaid();
      if (isCollection(parameter)) scope.bind(parameter, value);
      else scope.own.set(parameter.value, value);
    }
    this.followed.add(body);
    const frame = { outer: conditionsOf(context), branches: [], exits: noExits(), stack: [...context.stack, body] };
    const inner: Context = { ...context, ...frame, scope, results: [], isUsed: false };
    const last = this.evaluate(body, inner);
    return inner.results.reduceRight(
      (otherwise, [condition, value]) => simplified(t.when(condition, value, otherwise)),
      args ? last : t.NOTHING,
    );
  }

  private declareTest(code: t.Term, context: Context): t.Term {
    const [title = t.NULL, closure = t.NULL] = this.valuesOf(code.args, context);
    const titles = [...context.groups, title];
    const follow = (inner: Context) => {
      if (this.canFollow(closure, inner)) this.call(closure, undefined, inner);
      else this.record(t.term("succeeds", [closure]), inner, { written: code, kind: "claim" });
    };
    if (context.test.kind === "test" || code.value === "subtest") {
      // The test around it still passes, so the runner's outcomes do not show what a skipped subtest leaves out.
      follow({
        ...(code.value === "skipped" ? under(context, NOT_SKIPPED) : context),
        skips: [...context.skips],
        isSubtest: true,
      });
    } else if (code.op === "group") follow({ ...context, groups: titles });
    else {
      const test = this.declare("test", context.test.path, titles, code.at);
      const inner = {
        ...context,
        test,
        outer: conditionsOf(context),
        branches: [],
        exits: noExits(),
        skips: [],
        stack: [],
        mayThrow: false,
      };
      this.pendingTests.push(() => follow(inner));
    }
    return t.NOTHING;
  }
}
