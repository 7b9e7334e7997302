// What the calls of JUnit, kotlin.test, AssertJ, Truth and Hamcrest assert.
import * as t from "../../../syntax/terms.js";

const isEmpty: t.Matcher = (a) => t.equal(t.lengthOf(a), t.number(0));
const isEqual: t.Matcher = (a, b) => (b === t.TRUE ? a : b === t.FALSE ? t.not(a) : t.equal(a, b));
const BREADTH: Record<string, number> = { Throwable: 3, Object: 3, Any: 3, Exception: 2, RuntimeException: 1 };

export function typeOf(named: t.Term): t.Term {
  const breadth = Object.hasOwn(BREADTH, named.value) ? BREADTH[named.value] : undefined;
  return breadth ? t.generalType(named, breadth) : named;
}

const isInstance: t.Matcher = (a, b) => t.instance(a, typeOf(b));

/** The expected value comes first. Each has the number of arguments that it takes besides a message. */
const JUNIT = t.byName<[arity: number, t.Matcher]>({
  "assertEquals assertArrayEquals assertIterableEquals assertContentEquals assertLinesMatch": [
    2,
    (a, b) => isEqual(b, a),
  ],
  assertNotEquals: [2, (a, b) => t.not(t.equal(b, a))],
  assertSame: [2, (a, b) => t.strictlyEqual(b, a)],
  assertNotSame: [2, (a, b) => t.not(t.strictlyEqual(b, a))],
  assertInstanceOf: [2, (a, b) => isInstance(b, a)],
  assertContains: [2, t.contains],
  assertTrue: [1, (a) => a],
  assertFalse: [1, t.not],
  assertNull: [1, t.isNull],
  assertNotNull: [1, t.negated(t.isNull)],
});

/** Methods that follow `assertThat(a)`, and Hamcrest's matchers. */
const MATCHERS = t.byName<t.Matcher>({
  "isEqualTo equalTo is shouldBe": isEqual,
  "isNotEqualTo shouldNotBe": t.negated(t.equal),
  "isSameAs isSameInstanceAs sameInstance": t.strictlyEqual,
  isTrue: (a) => a,
  isFalse: t.not,
  "isNull nullValue": t.isNull,
  "isNotNull notNullValue": t.negated(t.isNull),
  "isEmpty empty": isEmpty,
  isNotEmpty: t.negated(isEmpty),
  "hasSize hasLength": (a, b) => t.equal(t.lengthOf(a), b),
  "containsString hasItem": t.contains,
  "isInstanceOf instanceOf": isInstance,
  "isLessThan lessThan": t.less,
  "isGreaterThan greaterThan": t.greater,
  "isAtMost isLessThanOrEqualTo lessThanOrEqualTo": t.atMost,
  "isAtLeast isGreaterThanOrEqualTo greaterThanOrEqualTo": t.atLeast,
  "isCloseTo closeTo": (a, b, c = t.NULL) => t.equal(a, t.approximately(b, c.op === "invoke" ? t.arg(c, 1) : c)),
  hasMessage: (a, b) => t.equal(t.invoke(t.member(a, "getMessage")), b),
  hasMessageContaining: (a, b) => t.contains(t.invoke(t.member(a, "getMessage")), b),
});
const DESCRIBES = /^(as|describedAs|withFailMessage|withMessage|overridingErrorMessage)$/;
const NARROWS =
  /^(has\w+That|extracting|usingRecursiveComparison|using\w+|ignoring\w+|filteredOn|first|last|element|isWithin)$/;

const nameOf = (call: t.Term) => (call.op === "invoke" ? t.arg(call, 0).value : "");
const ownerOf = (call: t.Term) => t.arg(t.arg(call, 0), 0);

/** A method that is not known asserts just what it says, so that it must stay as it is. */
function matched(subject: t.Term, name: string, args: readonly t.Term[]): t.Term {
  const [a = t.NULL, b] = args;
  if (name === "contains" && args.length > 0) return t.and(...args.map((each) => t.contains(subject, each)));
  if (name === "doesNotContain" && args.length > 0)
    return t.and(...args.map((each) => t.not(t.contains(subject, each))));
  return MATCHERS.get(name)?.(subject, a, b) ?? t.view(name, subject, ...args);
}

function hamcrestOf(subject: t.Term, matcher: t.Term): t.Term {
  const [name, args] = [nameOf(matcher), matcher.args.slice(1)];
  const [a = t.NULL] = args;
  const isMatcher = (each: t.Term) => MATCHERS.has(nameOf(each)) || /^(not|allOf|anyOf)$/.test(nameOf(each));
  const inner = (each: t.Term) => (isMatcher(each) ? hamcrestOf(subject, each) : t.equal(subject, each));
  if (name === "is") return inner(a);
  if (name === "not") return t.not(inner(a));
  if (name === "allOf" || name === "anyOf")
    return (name === "allOf" ? t.and : t.or)(...args.map((each) => hamcrestOf(subject, each)));
  return MATCHERS.has(name) ? matched(subject, name, args) : t.view("matches", subject, matcher);
}

function fluentOf(call: t.Term): t.Term | undefined {
  const links: t.Term[] = [];
  let start = call;
  for (; !/^(assertThat(ThrownBy)?|that)$/.test(nameOf(start)); start = ownerOf(start)) {
    if (start.op !== "invoke") return undefined;
    links.unshift(start);
  }
  if (links.length === 0 || (nameOf(start) === "that" && !/^assert/.test(nameOf(ownerOf(start))))) return undefined;
  const isThrown = nameOf(start) === "assertThatThrownBy";
  let subject = isThrown ? t.ERROR : t.arg(start, 1);
  const claims: t.Term[] = [];
  for (const link of links.filter((each) => !DESCRIBES.test(nameOf(each)))) {
    if (NARROWS.test(nameOf(link))) subject = t.view(nameOf(link), subject, ...link.args.slice(1));
    else claims.push(matched(subject, nameOf(link), link.args.slice(1)));
  }
  return isThrown ? t.throwing(t.arg(start, 1), claims) : t.claim(t.and(...claims));
}

function junitOf(name: string, given: readonly t.Term[], hasMessageFirst: boolean): t.Term | undefined {
  const [arity, matcher] = JUNIT.get(name) ?? [];
  if (!arity || !matcher || given.length < arity) return undefined;
  const isText = (each?: t.Term) => each !== undefined && [...t.partsOf(each)].some(({ op }) => op === "text");
  const hasDelta =
    arity === 2 &&
    given.length > 2 &&
    given.at(hasMessageFirst ? -1 : 2)?.op !== "closure" &&
    (given.length > 3 || !isText(given.at(hasMessageFirst ? 0 : 2)));
  const count = arity + Number(hasDelta);
  const [a = t.NULL, b = t.NULL, delta] = hasMessageFirst ? given.slice(-count) : given.slice(0, count);
  return t.claim(matcher(delta ? t.approximately(a, delta) : a, b));
}

function builtInOf(callee: t.Term, args: readonly t.Term[]): t.Term | undefined {
  const [[a = t.NULL, b = t.NULL], owner, path] = [args, t.arg(callee, 0), t.dottedName(callee)];
  if (/^((List|Stream|Arguments|ImmutableList)\.of|(Arrays\.)?asList|arguments|(list|\w*[aA]rray)Of)$/.test(path))
    return t.sequence(args);
  if (/^(Objects|Arrays)\.(deepE|e)quals$/.test(path)) return t.equal(a, b);
  if (/^(System\.(out|err)\.)?print(ln|f)?$/.test(path)) return t.NOTHING;
  if (path.startsWith("Math.")) return t.view(path, ...args);
  if (callee.op !== "member") return undefined;
  if (args.length === 0 && /^(size|length)$/.test(callee.value)) return t.lengthOf(owner);
  if (args.length === 0 && callee.value === "isEmpty") return isEmpty(owner, owner);
  if (args.length !== 1) return undefined;
  if (callee.value === "forEach") return t.term("repeat", [t.name("(item)"), owner, t.invoke(a, t.name("(item)"))]);
  return callee.value === "equals" ? t.equal(owner, a) : callee.value === "contains" ? t.contains(owner, a) : undefined;
}

/** JUnit 4 takes a message as the first argument, and the others as the last. */
export function meaningOf(each: t.Term, hasMessageFirst: boolean): t.Term | undefined {
  if (each.op === "member" && /^(length|size)$/.test(each.value)) return t.lengthOf(t.arg(each, 0));
  if (each.op !== "invoke" || each.value) return undefined;
  const [callee = t.NULL, ...args] = each.args;
  const [name, [a = t.NULL, b = t.NULL]] = [callee.value, args];
  if (name === "fail") return t.FAIL;
  if (/^assume(True|False)$/.test(name)) return t.when(name === "assumeTrue" ? t.not(a) : a, t.exit("skip"));
  if (/^(assertThrows(Exactly)?|assertFailsWith|shouldThrow)$/.test(name)) {
    const [type = a, code = b] = args.slice(args.length > 2 && hasMessageFirst ? 1 : 0);
    return t.steps(t.throwing(code, [isInstance(t.ERROR, type)]), t.ERROR);
  }
  if (name === "assertDoesNotThrow") return t.invoke(a);
  if (name === "assertAll") return t.steps(...args.filter(({ op }) => op !== "text").map((code) => t.invoke(code)));
  if (name === "assertThat" && args.length > 1) return t.claim(hamcrestOf(args.at(-2) ?? a, args.at(-1) ?? b));
  if (/^should(Not)?Be$/.test(name)) return t.claim(matched(t.arg(callee, 0), name, args));
  const known = junitOf(name, args, hasMessageFirst) ?? fluentOf(each) ?? builtInOf(callee, args);
  const isAsserting =
    /^(assert|verify|expect|check|should|andExpect)/.test(name) || /^(verify|assert)/.test(nameOf(ownerOf(each)));
  return known ?? (isAsserting ? t.asserting(each) : undefined);
}
