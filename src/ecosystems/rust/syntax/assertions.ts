// What Rust's macros and methods assert.
import * as t from "../../../syntax/terms.js";

const MACROS = t.byName<t.Matcher>({
  "assert! debug_assert! prop_assert!": (a) => t.claim(a),
  "assert_eq! debug_assert_eq! prop_assert_eq!": (a, b) =>
    t.claim(b === t.TRUE ? a : b === t.FALSE ? t.not(a) : t.equal(a, b)),
  "assert_ne! debug_assert_ne! prop_assert_ne!": (a, b) => t.claim(t.not(t.equal(a, b))),
  "assert_matches!": (a, b) => t.claim(t.contains(a, b)),
  "matches!": t.contains,
  "panic! unreachable!": () => t.FAIL,
  "println! eprintln! print! eprint! dbg!": () => t.NOTHING,
});
const GIVES_A_VALUE = /^(format\w*|write(ln)?|concat|stringify|env|include_\w+|cfg|json|line|file)!$/;
/** They change a value's type or its owner, and nothing that a test could see. */
const CONVERSIONS = /^(to_string|to_owned|to_vec|clone|cloned|copied|into|as_(str|ref|slice|deref)|(into_)?iter)$/;

function methodOf(name: string, owner: t.Term, args: readonly t.Term[]): t.Term | undefined {
  const [a = t.NULL] = args;
  if (CONVERSIONS.test(name) && args.length === 0) return owner;
  if (name === "unwrap" || name === "expect") return t.term("checked", [owner], "unwrap");
  if (name === "unwrap_err" || name === "expect_err") return t.term("checked", [owner], "unwrap_err");
  if (name === "is_ok" || name === "is_err") return t.view(name === "is_ok" ? "unwrap" : "unwrap_err", owner);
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
  if (/^(Some|Ok|Err)$/.test(callee.value)) return t.term("record", [t.term("entry", [t.text(callee.value), a])]);
  if (callee.value === "vec!") return t.sequence(args);
  const isUnknownMacro = callee.value.endsWith("!") && !GIVES_A_VALUE.test(callee.value);
  return MACROS.get(callee.value)?.(a, b) ?? (isUnknownMacro ? t.asserting(each) : undefined);
}
