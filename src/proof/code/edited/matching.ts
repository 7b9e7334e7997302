// Finds each assertion of the base's tests among the patch's.
import { groupBy } from "../../../core/collections.js";
import type { EditedTest } from "../../../core/proof.js";
import { type Assertion, obligationsOf, type StaticTest } from "./assertions.js";
import { implies } from "./implication.js";
import { keyOf } from "./values.js";

export interface TestEdit {
  old: StaticTest;
  /** The test of its name in the patch, if there is one. */
  next?: StaticTest;
  change: EditedTest["change"];
  /** An assertion that is weaker or gone. */
  lost?: Assertion;
}

/** Whether the runner's outcomes allow `next` to take over from `old`: a test that never runs keeps nothing. */
export type MayReplace = (next: StaticTest, old: StaticTest) => boolean;

/** The patch's assertions. Each stands in for one of the base's, so that a twin in another test hides no loss. */
class Pool {
  private readonly takers = new Map<Assertion, StaticTest>();
  private readonly indexes = new Map<StaticTest, Map<string, Assertion[]>>();

  /** Gives back those of `wanted` that `host` does not keep. */
  take(old: StaticTest, wanted: readonly Assertion[], host: StaticTest, mayShare = false): Assertion[] {
    const index = this.indexes.get(host) ?? groupBy(host.assertions, ({ key }) => key);
    this.indexes.set(host, index);
    return wanted.filter(({ key }) => {
      const twin = index.get(key)?.find((each) => (mayShare ? this.takers.get(each) !== old : !this.takers.has(each)));
      if (twin) this.takers.set(twin, old);
      return !twin;
    });
  }

  /** One stricter assertion may keep several of one test. */
  takeStricter(old: StaticTest, wanted: readonly Assertion[], host: StaticTest): Assertion[] {
    if (wanted.length === 0) return [];
    const free = host.assertions.filter((each) => (this.takers.get(each) ?? old) === old);
    const unused = free.filter((each) => !this.takers.has(each));
    return wanted.filter((assertion) => {
      const keeps = (each: Assertion) => implies(each, assertion);
      const stricter =
        unused.find((each) => !this.takers.has(each) && keeps(each)) ??
        free.find((each) => each.key !== assertion.key && keeps(each));
      if (stricter) this.takers.set(stricter, old);
      return !stricter;
    });
  }

  hasUnused(host: StaticTest): boolean {
    return host.assertions.some((each) => !this.takers.has(each));
  }
}

function namesakesOf(before: readonly StaticTest[], after: readonly StaticTest[]): Map<StaticTest, StaticTest> {
  const namesakes = new Map<StaticTest, StaticTest>();
  const titleOf = ({ kind, titles }: StaticTest) => `${kind} ${titles.slice(-1).map(keyOf)}`;
  const identities: ((test: StaticTest) => string)[] = [
    ({ kind, path, name }) => `${kind} ${path} ${name}`,
    (test) => `${test.path} ${titleOf(test)}`,
    ({ kind, name }) => `${kind} ${name}`,
    titleOf,
  ];
  for (const identityOf of identities) {
    const paired = new Set(namesakes.values());
    const free = groupBy(
      after.filter((test) => !paired.has(test)),
      identityOf,
    );
    for (const old of before.filter((test) => !namesakes.has(test))) {
      const next = free.get(identityOf(old))?.shift();
      if (next) namesakes.set(old, next);
    }
  }
  return namesakes;
}

const isInPlace = (old: StaticTest, next?: StaticTest) => next?.path === old.path && next.name === old.name;
const claimsOf = (test: StaticTest) =>
  obligationsOf(test)
    .map(({ key }) => key)
    .join();

export function testEdits(
  before: readonly StaticTest[],
  after: readonly StaticTest[],
  mayReplace: MayReplace,
): TestEdit[] {
  const [namesakes, pool] = [namesakesOf(before, after), new Pool()];
  const mayKeep = (host: StaticTest, old: StaticTest) => isInPlace(old, host) || mayReplace(host, old);
  // Whatever called a helper that is gone is compared without it.
  const compared = before.filter((old) => old.kind !== "helper" || namesakes.has(old));
  const searches = compared.map((old) => {
    const next = namesakes.get(old);
    const wanted = obligationsOf(old);
    const hosts: StaticTest[] = [];
    if (!next || !mayKeep(next, old)) return { old, next, wanted, hosts };
    const left = pool.take(old, wanted, next);
    pool.take(
      old,
      old.assertions.filter((each) => !wanted.includes(each)),
      next,
    );
    return { old, next, wanted: pool.takeStricter(old, left, next), hosts };
  });
  const changed = after.filter((host) => pool.hasUnused(host));
  for (const isExact of [true, false]) {
    for (const search of searches.filter(({ wanted }) => wanted.length > 0)) {
      const { old } = search;
      const hosts = changed.filter((host) => host !== search.next && pool.hasUnused(host) && mayKeep(host, old));
      // A renamed test is most likely the one that has most of its assertions.
      const keys = new Set(search.wanted.map(({ key }) => key));
      const likeness = new Map(hosts.map((host) => [host, host.assertions.filter(({ key }) => keys.has(key)).length]));
      for (const host of hosts.toSorted((a, b) => (likeness.get(b) ?? 0) - (likeness.get(a) ?? 0))) {
        const left = isExact ? pool.take(old, search.wanted, host) : pool.takeStricter(old, search.wanted, host);
        if (left.length < search.wanted.length) search.hosts.push(host);
        search.wanted = left;
      }
    }
  }
  return searches.flatMap(({ old, next, wanted, hosts }): TestEdit[] => {
    // Tests that are merged need only one copy of what they had in common.
    const [lost] = hosts.reduce((left, host) => pool.take(old, left, host, true), wanted);
    if (lost) return [{ old, next, lost, change: next || hosts.length > 0 ? "weakened" : "removed" }];
    if (old.kind !== "test") return [];
    if (hosts.length > 0 || (next && !isInPlace(old, next))) return [{ old, next, change: "moved" }];
    if (!next) return [{ old, change: "removed" }];
    return next.code === old.code && claimsOf(next) === claimsOf(old) ? [] : [{ old, next, change: "extended" }];
  });
}
