// What the calls of pytest, unittest and mock assert.
import * as t from "../../../syntax/terms.js";

const BREADTHS = t.byName({
  BaseException: 3,
  Exception: 2,
  "ArithmeticError LookupError OSError Warning object": 1,
});
const VIEWS = /^(sorted|set|frozenset|bool|type|sum|min|max|abs|round|int|any|all|repr|isinstance|hasattr|callable)$/;
const CATCHES = /^(raises|warns|deprecated_call|assert(Raises|Warns)(Regexp?)?)$/;

const isIn: t.Matcher = (part, whole) => t.contains(whole, part);
const isInstance: t.Matcher = (value, type) => t.instance(value, typeOf(type));

const UNITTEST = t.byName<t.Matcher>({
  "Equal Equals ListEqual DictEqual TupleEqual SetEqual SequenceEqual MultiLineEqual": t.equal,
  NotEqual: t.negated(t.equal),
  True: (a) => a,
  False: t.not,
  Is: t.strictlyEqual,
  IsNot: t.negated(t.strictlyEqual),
  IsNone: t.isNull,
  IsNotNone: t.negated(t.isNull),
  In: isIn,
  NotIn: t.negated(isIn),
  IsInstance: isInstance,
  NotIsInstance: t.negated(isInstance),
  Less: t.less,
  LessEqual: t.atMost,
  Greater: t.greater,
  GreaterEqual: t.atLeast,
  Regex: t.contains,
  NotRegex: t.negated(t.contains),
  CountEqual: (a, b) => t.equal(t.view("sorted", a), t.view("sorted", b)),
});

function typeOf(type: t.Term): t.Term {
  const breadth = BREADTHS.get(t.dottedName(type));
  return breadth ? t.generalType(type, breadth) : type;
}

function partsOfCall(call: t.Term) {
  const [callee = t.NULL, ...args] = call.op === "invoke" ? call.args : [];
  return {
    callee,
    path: t.dottedName(callee),
    positional: args.filter(({ op }) => op !== "named"),
    keyword: (name: string) => args.find(({ op, value }) => op === "named" && value === name)?.args[0],
  };
}

export function raising(code: t.Term, type: t.Term | undefined, pattern: t.Term | undefined): t.Term {
  const ofError = [type && isInstance(t.ERROR, type), pattern && t.contains(t.ERROR, pattern)];
  return t.throwing(
    code,
    ofError.filter((each) => each !== undefined),
  );
}

export function meaningOfWith(manager: t.Term, target: t.Term, body: t.Term): t.Term {
  const { callee, positional, keyword } = partsOfCall(manager);
  if (callee.value === "suppress") return t.term("attempt", [body, t.NOTHING]);
  if (callee.value === "subTest") return body;
  if (!CATCHES.test(callee.value)) {
    const entered = callee.value.startsWith("assert") ? t.claim(t.term("succeeds", [manager])) : t.NOTHING;
    return t.steps(entered, t.bind(target, manager), body);
  }
  const [type = keyword("expected_exception"), pattern = keyword("match")] = positional;
  // A warning stops nothing, so the assertions beside it still count.
  const isWarning = /warns|deprecated/i.test(callee.value);
  const asserted = raising(isWarning ? t.other("warning") : body, type, pattern);
  return t.steps(isWarning ? body : t.NOTHING, asserted, t.bind(target, t.ERROR));
}

/** Runs `declared` for each row, if the decorator is `parametrize`. */
export function parametrized(declared: t.Term, decorator: t.Term): t.Term {
  const { callee, positional, keyword } = partsOfCall(decorator);
  const [names = keyword("argnames"), rows = keyword("argvalues")] = positional;
  if (callee.value !== "parametrize" || !names || !rows) return declared;
  const words = [...t.partsOf(names)].flatMap(({ op, value }) => (op === "text" ? (value.match(/\w+/g) ?? []) : []));
  const isSingle = words.length === 1 && names.op !== "sequence";
  const target = isSingle ? t.name(words[0] ?? "") : t.sequence(words.map(t.name));
  return t.term("repeat", [target, rows, declared]);
}

/** The values for which a fixture repeats its tests. */
export function fixtureRows(decorator: t.Term): t.Term {
  const rows = partsOfCall(decorator).keyword("params");
  return rows ? t.rowsOf(rows) : t.NOTHING;
}

function assertionOf(call: t.Term): t.Term | undefined {
  const { callee, path, positional, keyword } = partsOfCall(call);
  const [a = t.NULL, b = t.NULL, c] = positional;
  if (/^(pytest|self)\.fail$/.test(path)) return t.FAIL;
  if (/^(pytest\.(skip|xfail)|self\.skipTest)$/.test(path)) return t.exit("skip");
  if (CATCHES.test(callee.value) && positional.length > 1) {
    const pattern = /Regex/.test(callee.value) ? b : undefined;
    const [code = t.NULL, ...args] = positional.slice(pattern ? 2 : 1);
    return raising(t.invoke(code, ...args), a, pattern);
  }
  const kind = /^assert([A-Z]\w*)$/.exec(callee.value)?.[1] ?? "";
  if (kind === "AlmostEqual") {
    const tolerance = keyword("delta") ?? t.toPlaces(c ?? keyword("places") ?? t.number(7));
    return t.claim(t.equal(a, t.approximately(b, tolerance)));
  }
  if (callee.value === "assert_allclose") {
    const relative = c ?? keyword("rtol") ?? t.number(1e-7);
    return t.claim(t.equal(a, t.approximately(b, keyword("atol") ?? t.number(0), relative)));
  }
  const ofMock = /^assert_called(_once)?(_with)?$/.exec(callee.value);
  if (ofMock) {
    const mock = t.arg(callee, 0);
    const count = t.member(mock, "call_count");
    const given = ofMock[2] ? [t.equal(t.member(mock, "call_args"), t.sequence(call.args.slice(1)))] : [];
    return t.claim(t.and(ofMock[1] ? t.equal(count, t.number(1)) : count, ...given));
  }
  const matcher = UNITTEST.get(kind);
  return matcher && t.claim(matcher(a, b));
}

function builtInOf(call: t.Term): t.Term | undefined {
  const { callee, path, positional, keyword } = partsOfCall(call);
  const [a = t.NULL, b = t.NULL] = positional;
  if (path === "pytest.param") return positional.length === 1 ? a : t.sequence(positional);
  if (/^(pytest\.)?approx$/.test(path)) {
    const [absolute, relative = positional[1] ?? t.number(absolute ? 0 : 1e-6)] = [keyword("abs"), keyword("rel")];
    return t.approximately(a, absolute ?? t.number(1e-12), relative);
  }
  if (path === "math.isclose")
    return t.equal(a, t.approximately(b, keyword("abs_tol") ?? t.number(0), keyword("rel_tol") ?? t.number(1e-9)));
  if (path === "isinstance") return isInstance(a, b);
  if (path === "len") return t.lengthOf(a);
  if (path === "re.search") return t.contains(b, a);
  if (/^(itertools\.)?chain$/.test(path)) return t.sequence(positional.map((each) => t.other("spread", each)));
  if (path === "enumerate") return t.view("entries", a);
  if (callee.op === "member" && callee.value === "items" && positional.length === 0)
    return t.view("entries", t.arg(callee, 0));
  if (/^(str|list|tuple|re\.escape)$/.test(path) && positional.length === 1) return a;
  return VIEWS.test(path) ? t.view(path, ...call.args.slice(1)) : undefined;
}

export function meaningOf(each: t.Term, ownNames: ReadonlySet<string>): t.Term | undefined {
  if (/^((\w+\.)*mock\.)?ANY$/.test(t.dottedName(each))) return t.term("wildcard");
  if (/^(self|cls)\.\w+$/.test(t.dottedName(each))) return t.name(each.value);
  if (ownNames.has(t.dottedName(t.arg(each, 0)).replace(/^self\./, ""))) return undefined;
  return each.op === "invoke" ? (assertionOf(each) ?? builtInOf(each)) : undefined;
}
