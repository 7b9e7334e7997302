// What the calls of the testing package and of testify assert.
import * as t from "../../../syntax/terms.js";

const hasLength: t.Matcher = (a, b) => t.equal(t.lengthOf(a), b);
const isEmpty: t.Matcher = (a) => hasLength(a, t.number(0));
const messageOf = (error: t.Term) => t.invoke(t.member(error, "Error"));
const isError: t.Matcher = (a, b) => t.and(t.not(t.isNull(a)), t.view("errors.Is", a, b));

const TESTIFY = t.byName<t.Matcher>({
  "Equal JSONEq YAMLEq": (a, b) => t.equal(b, a),
  "Same Exactly": (a, b) => t.strictlyEqual(b, a),
  EqualValues: (a, b) => t.term("equal", [b, a], "coercing"),
  NotEqual: t.negated(t.equal),
  True: (a) => a,
  False: t.not,
  "Nil NoError": t.isNull,
  "NotNil Error": t.negated(t.isNull),
  ErrorIs: isError,
  EqualError: (a, b) => t.equal(messageOf(a), b),
  ErrorContains: (a, b) => t.contains(messageOf(a), b),
  "Contains Subset": t.contains,
  NotContains: t.negated(t.contains),
  Regexp: (a, b) => t.contains(b, a),
  Len: hasLength,
  Empty: isEmpty,
  NotEmpty: t.negated(isEmpty),
  Less: t.less,
  LessOrEqual: t.atMost,
  Greater: t.greater,
  GreaterOrEqual: t.atLeast,
  InDelta: (a, b, c = t.NULL) => t.equal(b, t.approximately(a, c)),
  InEpsilon: (a, b, c = t.NULL) => t.equal(b, t.approximately(a, t.number(0), c)),
  ElementsMatch: (a, b) => t.equal(t.view("sorted", a), t.view("sorted", b)),
  "Fail FailNow": () => t.FALSE,
});

function testifyOf(name: string, args: readonly t.Term[]): t.Term | undefined {
  const [a = t.NULL, b = t.NULL, c] = args;
  if (name === "Panics") return t.throwing(a, []);
  if (name.startsWith("PanicsWith")) return t.throwing(b, [t.equal(t.ERROR, a)]);
  const matcher = TESTIFY.get(name) ?? TESTIFY.get(name.replace(/f$/, ""));
  return matcher && t.claim(matcher(a, b, c));
}

function builtInOf(path: string, args: readonly t.Term[]): t.Term | undefined {
  const [a = t.NULL, b = t.NULL] = args;
  if (/^(reflect\.DeepEqual|(bytes|slices|maps|cmp)\.Equal)$/.test(path) && args.length === 2) return t.equal(a, b);
  if (/^(strings|bytes|slices)\.Contains$/.test(path)) return t.contains(a, b);
  if (path === "cmp.Diff" && args.length === 2) return t.when(t.equal(a, b), t.text(""), t.text("a difference"));
  if (path === "errors.Is") return isError(a, b);
  if (path === "len") return t.lengthOf(a);
  if (path === "append") return t.sequence([t.other("spread", a), ...args.slice(1)]);
  if (/^(string|u?int\d*|float\d+)$/.test(path)) return a;
  return /^(strings|math|errors\.As)\b/.test(path) ? t.view(path, ...args) : undefined;
}

/** `testers` are the names that the file gives to a `*testing.T`. */
export function meaningOf(call: t.Term, testers: ReadonlySet<string>): t.Term | undefined {
  if (call.op !== "invoke") return undefined;
  const [callee = t.NULL, ...args] = call.args;
  const [path, owner] = [t.dottedName(callee), t.arg(callee, 0)];
  const isTester = (each?: t.Term) => each?.op === "name" && testers.has(each.value);
  if (path === "panic") return t.exit("throw");
  const helperCall = args.some(isTester) ? t.asserting(call) : undefined;
  if (callee.op !== "member") return helperCall ?? builtInOf(path, args);
  if (isTester(owner)) {
    if (/^(Error|Fatal|Fail)(f|Now)?$/.test(callee.value)) return t.FAIL;
    if (/^Skip(f|Now)?$/.test(callee.value)) return t.exit("skip");
    if (/^(Logf?|Helper|Parallel)$/.test(callee.value)) return t.NOTHING;
    return callee.value === "Run"
      ? t.term("test", args, "subtest")
      : callee.value === "Add"
        ? t.asserting(call)
        : undefined;
  }
  const isTestify = /^(assert|require|Assert|Require|s|suite)$/.test(
    owner.op === "invoke" ? t.arg(owner, 0).value : owner.value,
  );
  const takesTester = isTester(args[0]) || /\.T$/.test(t.dottedName(t.arg(args[0] ?? t.NULL, 0)));
  const asserted = isTestify && args.length > 0 ? testifyOf(callee.value, args.slice(takesTester ? 1 : 0)) : undefined;
  return asserted ?? helperCall ?? builtInOf(path, args);
}
