// What Rust's macros and methods assert.
import * as t from "../../../syntax/terms.js";

const MACROS = t.byName<t.Matcher>({
  "assert! debug_assert! prop_assert!": (a) => t.claim(a),
  "assert_eq! debug_assert_eq! prop_assert_eq!": (a, b) => t.claim(t.equal(a, b)),
  "assert_ne! debug_assert_ne! prop_assert_ne!": (a, b) => t.claim(t.not(t.equal(a, b))),
  "assert_matches!": (a, b) => t.claim(t.contains(a, b)),
  "matches!": t.contains,
  "panic! unreachable!": () => t.FAIL,
  "println! eprintln! print! eprint! dbg!": () => t.NOTHING,
});
/** They change a value's type or its owner, and nothing that a test could see. */
const CONVERSIONS = /^(to_string|to_owned|to_vec|clone|cloned|copied|into|as_(str|ref|slice|deref)|(into_)?iter)$/;

function methodOf(name: string, owner: t.Term, args: readonly t.Term[]): t.Term | undefined {
  const [a = t.NULL] = args;
  if (CONVERSIONS.test(name) && args.length === 0) return owner;
  if (name === "unwrap" || name === "expect") return t.view("unwrapped", owner);
  if (name === "unwrap_err" || name === "expect_err") return t.view("error", owner);
  if (name === "len") return t.lengthOf(owner);
  if (name === "is_empty") return t.equal(t.lengthOf(owner), t.number(0));
  if (name === "is_none") return t.isNull(owner);
  if (name === "is_some") return t.not(t.isNull(owner));
  if (name === "enumerate") return t.view("entries", owner);
  if (name === "for_each") return t.term("repeat", [t.name("(item)"), owner, t.invoke(a, t.name("(item)"))]);
  return name === "contains" ? t.contains(owner, a) : undefined;
}

export function meaningOf(each: t.Term): t.Term | undefined {
  if (each.op === "name" && each.value === "None") return t.NULL;
  if (each.op !== "invoke") return undefined;
  const [callee = t.NULL, ...args] = each.args;
  const [a = t.NULL, b = t.NULL] = args;
  if (callee.value === "catch_unwind") return t.term("thrown", [a]);
  if (t.dottedName(callee) === "String.from") return a;
  if (callee.op === "member") return methodOf(callee.value, t.arg(callee, 0), args);
  return callee.value === "vec!" ? t.sequence(args) : MACROS.get(callee.value)?.(a, b);
}
