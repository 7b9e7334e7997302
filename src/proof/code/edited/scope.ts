import * as t from "../../../syntax/terms.js";
import { isCollection, isSame, itemsOf, simplified } from "./values.js";

/** What names stand for. */
export class Scope {
  readonly own = new Map<string, t.Term>();

  constructor(
    private readonly outer: { get(name: string): t.Term | undefined },
    /** A test's changes stop here, so that the order of tests does not matter. */
    private readonly isOfTest = false,
  ) {}

  get(name: string): t.Term | undefined {
    return this.own.get(name) ?? this.outer.get(name);
  }

  /** Gives the names of a pattern their parts of the value. */
  bind(target: t.Term, value: t.Term): void {
    if (target.op === "name" || target.op === "named") {
      // An empty collection is there to be filled.
      const isEmpty = isCollection(value) && value.args.length === 0;
      this.own.set(target.value, isEmpty ? t.term("variable", [value]) : value);
    }
    if (!isCollection(target)) return;
    for (const [index, part] of target.args.entries()) {
      if (part.op === "entry") this.bind(t.arg(part, 1), simplified(t.member(value, t.arg(part, 0).value)));
      else this.bind(part, simplified(t.term("element", [value, t.number(index)])));
    }
  }

  /** From here on the name's first value is not all that it may hold. */
  change(name: string, ...by: t.Term[]): void {
    const value = this.get(name);
    if (!value || value.op === "variable" || (by.length > 0 && !itemsOf(value))) return;
    let scope: Scope = this;
    while (!scope.own.has(name) && !scope.isOfTest && scope.outer instanceof Scope) scope = scope.outer;
    scope.own.set(name, t.term("variable", [value, ...by]));
  }

  /** Takes over what the two branches of a condition bound. */
  merge(condition: t.Term, then: Scope, otherwise: Scope): void {
    for (const name of new Set([...then.own.keys(), ...otherwise.own.keys()])) {
      const [a, b] = [then.get(name), otherwise.get(name)];
      this.own.set(name, a && b && !isSame(a, b) ? simplified(t.when(condition, a, b)) : (a ?? b ?? t.NULL));
    }
  }
}
