// What the calls of node:assert, Jest, Vitest, Chai, AVA, tap, tape and supertest assert.
import * as t from "../../../syntax/terms.js";

export interface Imports {
  /** Names that stand for Node's assert or one of its functions. */
  fromAssert: ReadonlySet<string>;
  isStrict: boolean;
  ownNames: ReadonlySet<string>;
}

interface Link {
  name: string;
  /** Left out for a property that is not called. */
  args?: readonly t.Term[];
  /** The chain before it. */
  owner: t.Term;
}

const coercing: t.Matcher = (a, b) => t.term("equal", [a, b], "coercing");
const hasLength: t.Matcher = (a, b) => t.equal(t.lengthOf(a), b);
const hasProperty: t.Matcher = (a, b, c) => {
  const property = b.op === "text" ? b.value.split(".").reduce(t.member, a) : t.term("element", [a, b]);
  return c ? t.equal(property, c) : t.not(t.isNull(property));
};
const callsOf = (mock: t.Term) => t.member(t.member(mock, "mock"), "calls");

/** By the names that the libraries share, or that only one has. */
const MATCHERS = t.byName<t.Matcher>({
  "toBe toStrictEqual strictEqual deepStrictEqual is strictSame": t.strictlyEqual,
  "toEqual equal equals eq eql deepEqual toMatchInlineSnapshot": t.equal,
  "same looseEqual deepLooseEqual": coercing,
  "notStrictEqual notDeepStrictEqual notEqual notDeepEqual not notSame strictNotSame": t.negated(t.equal),
  "toBeTruthy ok assert truthy isOk": (a) => a,
  "toBeFalsy notOk falsy isNotOk": t.not,
  "true isTrue": (a) => t.equal(a, t.TRUE),
  "false isFalse": (a) => t.equal(a, t.FALSE),
  "toBeNull toBeUndefined null undefined isNull isUndefined notExists ifError error": t.isNull,
  "toBeDefined exist exists isDefined isNotNull": t.negated(t.isNull),
  "toBeGreaterThan above gt greaterThan isAbove": t.greater,
  "toBeGreaterThanOrEqual least gte isAtLeast": t.atLeast,
  "toBeLessThan below lt lessThan isBelow": t.less,
  "toBeLessThanOrEqual most lte isAtMost": t.atMost,
  within: (a, b, c = t.NULL) => t.and(t.atLeast(a, b), t.atMost(a, c)),
  "toContain toContainEqual toMatch toMatchObject match matches regex like has": t.contains,
  "include includes contain contains deepInclude partialDeepStrictEqual": t.contains,
  "doesNotMatch notMatch notRegex notInclude": t.negated(t.contains),
  "toBeInstanceOf instanceOf instanceof": (a, b) => t.instance(a, typeOf(b)),
  "toBeTypeOf a an typeOf type": (a, b) => t.equal(t.view("type", a), b),
  "toHaveLength lengthOf": hasLength,
  "empty isEmpty": (a) => hasLength(a, t.number(0)),
  "toHaveProperty property propertyVal": hasProperty,
  toBeCloseTo: (a, b, c = t.number(2)) => t.equal(a, t.approximately(b, t.toPlaces(c))),
  "closeTo approximately": (a, b, c = t.NULL) => t.equal(a, t.approximately(b, c)),
  "toHaveBeenCalled toBeCalled": (a) => t.lengthOf(callsOf(a)),
  "toHaveBeenCalledTimes toBeCalledTimes": (a, b) => hasLength(callsOf(a), b),
  toHaveBeenCalledOnce: (a) => hasLength(callsOf(a), t.number(1)),
});
/** Chai's words that assert without being called. */
const PROPERTIES = /^(ok|true|false|null|undefined|exist|empty|NaN|finite|called\w*|fulfilled|rejected)$/;
const THROWS = /^(toThrow\w*|throws?|Throw|throwsAsync|rejects|rejectedWith)$/;
const TEST_CONTEXT = /^(t|tt|st|t\d|childTest|tap|ctx)$/;

function typeOf(type: t.Term): t.Term {
  return /^(Error|Object)$/.test(t.dottedName(type)) ? t.generalType(type, 1) : type;
}

/** What an argument of `throws` says of the error. */
function ofError(expected: t.Term): t.Term[] {
  if (expected.op === "name" && /^[A-Z]\w*[a-z]/.test(expected.value)) return [t.instance(t.ERROR, typeOf(expected))];
  if (expected.op === "closure") return [t.invoke(expected, t.ERROR)];
  if (expected.op !== "record") return [t.contains(t.ERROR, expected)];
  return expected.args.map((entry) => {
    const [key, value] = [t.arg(entry, 0).value, t.arg(entry, 1)];
    if (key === "instanceOf") return t.instance(t.ERROR, typeOf(value));
    return key === "message" ? t.contains(t.ERROR, value) : t.equal(t.member(t.ERROR, key), value);
  });
}

function linksOf(chain: t.Term): Link[] {
  const isCall = chain.op === "invoke";
  const last = isCall ? t.arg(chain, 0) : chain;
  const args = isCall ? chain.args.slice(1) : undefined;
  if (last.op === "name") return [{ name: last.value, args, owner: t.NOTHING }];
  const owner = t.arg(last, 0);
  if (last.op === "view" && last.value === "length") return [...linksOf(owner), { name: "lengthOf", args, owner }];
  return last.op === "member" ? [...linksOf(owner), { name: last.value, args, owner }] : [];
}

/** `expect(subject).not.toBe(1)`, `expect(subject).to.have.property("a").that.equals(1)` and the like. */
function expectation(start: t.Term, links: readonly Link[]): t.Term {
  const has = (word: string) => links.some(({ name }) => name === word);
  const isAsync = ["resolves", "rejects", "eventually", "rejected", "rejectedWith"].some(has);
  const relations: t.Term[] = [];
  let subject = has("rejects") ? t.ERROR : has("resolves") || has("eventually") ? t.term("awaited", [start]) : start;
  let isNegated = false;
  let throws = has("rejects");
  for (const { name, args } of links) {
    if (name === "not") isNegated = true;
    if (!args && !PROPERTIES.test(name)) continue;
    const [a = t.NULL, b] = args ?? [];
    if (THROWS.test(name)) {
      if (isNegated) return t.claim(t.and(...relations, t.term("succeeds", [t.invoke(start)])), isAsync);
      throws = true;
      relations.push(...(args ?? []).flatMap(ofError));
      continue;
    }
    const matcher = /^(equals?|eq)$/.test(name) && !has("deep") ? t.strictlyEqual : MATCHERS.get(name);
    const given = /CalledWith$/.test(name) && t.contains(callsOf(subject), t.sequence(args ?? []));
    const relation = matcher?.(subject, a, b) ?? (given || t.view(name, subject, ...(args ?? [])));
    relations.push(isNegated ? t.not(relation) : relation);
    if (name === "property") subject = t.member(subject, a.value);
  }
  return throws ? t.throwing(start, relations, isAsync) : t.claim(t.and(...relations), isAsync);
}

/** `assert.equal(a, b)`, `t.is(a, b)` and the like. Undefined for a method that asserts nothing. */
function statement(name: string, args: readonly t.Term[], isLoose: boolean): t.Term | undefined {
  const [a = t.NULL, b, c] = args;
  if (name === "fail") return t.FAIL;
  if (name === "plan") return t.claim(t.term("planned"));
  if (THROWS.test(name)) {
    const isMessage = b?.op === "text";
    return t.throwing(a, b && !isMessage ? ofError(b) : [], /rejects|Async/.test(name));
  }
  if (/^(doesNotThrow|notThrows)$/.test(name)) return t.claim(t.term("succeeds", [t.invoke(a)]));
  if (/^(doesNotReject|notThrowsAsync|resolves)$/.test(name)) return t.claim(t.term("succeeds", [a]), true);
  if (/napshot$/.test(name)) return t.claim(t.view("toMatchSnapshot", a));
  const matcher = isLoose && /^(equal|deepEqual)$/.test(name) ? coercing : MATCHERS.get(name);
  return matcher && t.claim(matcher(a, b ?? t.NULL, name === "property" ? undefined : c));
}

/** `request(app).get("/").expect(200).expect("Content-Type", /json/)`. */
function responseChain(links: readonly Link[]): t.Term {
  const expected = links.filter(({ name, args }) => name === "expect" && args);
  const response = expected[0]?.owner ?? t.NULL;
  const relations = expected.flatMap(({ args = [] }) => {
    const values = args.filter(({ op, value }) => op !== "closure" && value !== "done");
    const [first, second] = values;
    if (first?.op === "text" && second) return [t.contains(t.member(response, first.value.toLowerCase()), second)];
    return values.map((each) => t.equal(t.member(response, each.op === "number" ? "status" : "body"), each));
  });
  const later = links.slice(links.findIndex((link) => expected.includes(link)));
  const given = later.flatMap(({ args = [] }) => args);
  const isEnded = later.some(({ name }) => name === "end") || given.some(({ value }) => value === "done");
  const callbacks = given.filter(({ op }) => op === "closure").map((each) => t.term("register", [each]));
  return t.steps(t.claim(t.and(...relations), !isEnded), ...callbacks, response);
}

export function assertionOf(chain: t.Term, { fromAssert, isStrict, ownNames }: Imports): t.Term | undefined {
  if (chain.op !== "invoke" && chain.op !== "member") return undefined;
  const links = linksOf(chain);
  const [first, last] = [links[0], links.at(-1)];
  if (!first || !last || (ownNames.has(first.name) && /^(expect|assert)$/.test(first.name))) return undefined;
  const path = links.map(({ name }) => name).join(".");
  if (ownNames.has(path) && links.length > 1) return undefined;
  if (/^expect\.(assertions|hasAssertions)$/.test(path)) return t.claim(t.term("planned"));
  if (/^expect\.(fail|unreachable)$/.test(path)) return t.FAIL;
  if (/^expect\.(not\.)?(any|anything|closeTo|\w+(Containing|Matching))$/.test(path))
    return t.term("wildcard", last.args ?? [], last.name);
  const start = /^((chai|t|ctx)\.)?expect(TypeOf|\.soft|\.poll)?\./.test(path)
    ? links.findIndex(({ args }) => args)
    : -1;
  if (start >= 0 && start < links.length - 1)
    return expectation(links[start]?.args?.[0] ?? t.NULL, links.slice(start + 1));
  const should = links.find(({ name, args, owner }) => name === "should" && !args && owner !== t.NOTHING);
  if (should) return expectation(should.owner, links.slice(links.indexOf(should) + 1));
  if (
    links.slice(1).some(({ name, args }) => name === "expect" && args) &&
    links.some((link) => link !== last && link.args)
  )
    return responseChain(links);
  if (!last.args || links.slice(0, -1).some(({ args }) => args)) return undefined;
  const isAssert = fromAssert.has(first.name) || /^(\w+\.)?assert(\.strict)?(\.\w+)?$|^should\./.test(path);
  if (!isAssert && !(TEST_CONTEXT.test(first.name) && links.length === 2)) return undefined;
  // The `equal` of tap and tape is strict, and their deep equality is not that of Node.
  if (!isAssert && last.name === "equal") return statement("strictEqual", last.args, false);
  const isStrictHere = path.includes("strict.") || (isStrict && !TEST_CONTEXT.test(first.name));
  const name = isStrictHere
    ? last.name.replace(/^equal$/, "strictEqual").replace(/^deepEqual$/, "deepStrictEqual")
    : last.name;
  return statement(name, last.args, isAssert);
}
