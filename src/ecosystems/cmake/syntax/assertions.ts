// What the macros of GoogleTest, Catch2, doctest and Unity assert.
import * as t from "../../../syntax/terms.js";

const FAMILY = /^(?:EXPECT|ASSERT|(?:CATCH_|DOCTEST_)?(?:CHECK|REQUIRE)|TEST_ASSERT)(?:_(\w+))?$/;

/** By what follows the family's name. */
const MATCHERS = t.byName<t.Matcher>({
  "TRUE UNARY": (a) => a,
  "FALSE UNARY_FALSE UNLESS": t.not,
  "EQ STREQ": t.equal,
  "NE STRNE NOT_EQUAL": t.negated(t.equal),
  LT: t.less,
  LE: t.atMost,
  GT: t.greater,
  GE: t.atLeast,
  NEAR: (a, b, c = t.NULL) => t.equal(a, t.approximately(b, c)),
  "DOUBLE_EQ FLOAT_EQ": (a, b) => t.equal(a, t.approximately(b, t.number(0), t.number(1e-7))),
  NULL: t.isNull,
  NOT_NULL: t.negated(t.isNull),
});
const UNITY_EQUAL = /^EQUAL(_(U?INT\d*|HEX\d*|PTR|STRING|CHAR|size_t))?$/;

export function isAssertion(name: string): boolean {
  const kind = FAMILY.exec(name)?.[1] ?? "";
  return name === "REQUIRE" || MATCHERS.has(kind) || UNITY_EQUAL.test(kind) || /^(THAT|THROWS?(_AS)?)$/.test(kind);
}

function assertionOf(kind: string, args: readonly t.Term[]): t.Term | undefined {
  const [a = t.NULL, b = t.NULL, c] = args;
  const code = t.closure([], a);
  if (/^(ANY_THROW|THROWS)$/.test(kind)) return t.throwing(code, []);
  if (/^(THROW|THROWS_AS)$/.test(kind))
    return t.throwing(code, [t.instance(t.ERROR, b.value === "exception" ? t.generalType(b, 1) : b)]);
  if (kind === "THROWS_WITH") return t.throwing(code, [t.view("message", t.ERROR, b)]);
  if (/^NO_?THROW$/.test(kind)) return a;
  if (UNITY_EQUAL.test(kind)) return t.claim(t.equal(b, a));
  const matcher = MATCHERS.get(kind || "TRUE");
  return matcher && t.claim(matcher(a, b, c));
}

export function meaningOf(each: t.Term): t.Term | undefined {
  if (each.op === "name" && /^(NULL|nullptr)$/.test(each.value)) return t.NULL;
  // What is streamed into an assertion is only its message.
  if (each.op === "other" && each.value === "<<") {
    const head = meaningOf(t.arg(each, 0));
    return head && (head.op === "claim" || head.op === "steps" || head.op === "exit") ? head : undefined;
  }
  if (each.op !== "invoke" || each.value) return undefined;
  const [callee = t.NULL, ...args] = each.args;
  const [name, owner] = [callee.value, t.arg(callee, 0)];
  if (/^(FAIL|FAIL_CHECK|ADD_FAILURE|TEST_FAIL(_MESSAGE)?|abort)$/.test(name)) return t.FAIL;
  if (/^(GTEST_SKIP|SKIP|TEST_IGNORE(_MESSAGE)?)$/.test(name)) return t.exit("skip");
  if (/^(SUCCEED|INFO|CAPTURE|SCOPED_TRACE|printf|puts)$/.test(name)) return t.NOTHING;
  if (name === "assert" || name === "static_assert") return t.claim(args[0] ?? t.NULL);
  if (callee.op === "member" && args.length === 0 && /^(size|length)$/.test(name)) return t.lengthOf(owner);
  if (callee.op === "member" && args.length === 0 && name === "empty") return t.equal(t.lengthOf(owner), t.number(0));
  const family = FAMILY.exec(name.replace(/_MESSAGE$/, ""));
  const isAsserting = family !== null || /^(assert|check|expect|verify)(_|[A-Z])/.test(name);
  return (family && assertionOf(family[1] ?? "", args)) ?? (isAsserting ? t.asserting(each) : undefined);
}
