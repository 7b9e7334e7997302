// The contract's project for the JavaScript runners.
import { packageJson } from "../support/temp-project.js";

export const JS_SOURCE = `export function double(n) {
  if (n < 0) {
    throw new RangeError("negative");
  }
  return n * 2;
}
`;
export const EXPECTS = `
test("passes", () => expect(double(2)).toBe(4));
test("fails", () => expect([double(2)]).toEqual([5]));
test.skip("is skipped", () => {});
describe("group", () => {
  test("twin", () => expect(() => double(1)).not.toThrow());
  test("twin", () => expect(Promise.resolve(double(1))).resolves.toBeGreaterThan(5));
});
describe("teardown", () => {
  afterEach(() => { throw new Error("left a mess"); });
  test("passes alone", () => {});
});
`;
export const javascript = (more) => ({
  source: "src/shop.js",
  file: "test/shop.test.js",
  unloadable: "test/gone.test.js",
  passing: "test/shop.test.js::passes",
  outcomes: [
    "failed fails",
    "failed group::twin #2",
    "failed teardown::passes alone",
    "passed group::twin",
    "passed passes",
    "skipped is skipped",
  ],
  ...more,
});

/** One manifest for each runner, so that its tests share one sealed environment. */
const manifest = (script, devDependencies) => ({
  "package.json": packageJson(script, { type: "module", devDependencies }),
});
const shop = (script, devDependencies, header, tests) => ({
  ...manifest(script, devDependencies),
  "src/shop.js": JS_SOURCE,
  "test/gone.test.js": 'import "gone";\n',
  "test/shop.test.js": `${header}\nimport { double } from "../src/shop.js";\n\n${tests}`,
});
const exits = "process.exit(0);\n";
const disarms = 'import assert from "node:assert";\nassert.doesNotThrow = () => {};\n';
/** Where a group is a test too. */
const NESTED = [
  "failed fails",
  "failed group",
  "failed group::twin #2",
  "failed teardown",
  "passed group::twin",
  "passed passes",
  "skipped is skipped",
];

export const JAVASCRIPT_SAMPLES = {
  mocha: javascript({
    files: shop(
      "mocha",
      { mocha: "11.7.5", chai: "5.2.0" },
      'import assert from "node:assert";\nimport { expect, should } from "chai";',
      `should();
it("passes", () => double(2).should.equal(4));
it("fails", () => expect([double(2)]).to.deep.equal([5]));
it.skip("is skipped", () => {});
describe("group", () => {
  it("twin", () => assert.doesNotThrow(() => double(1)));
  it("twin", async () => assert.ok(double(1) > 5));
});
describe("teardown", () => {
  afterEach(() => { throw new Error("left a mess"); });
  it("passes alone", () => {});
});
`,
    ),
    canaries: 4,
    exits,
    disarms,
  }),

  ava: javascript({
    files: shop(
      "ava",
      { ava: "6.4.1" },
      'import test from "ava";',
      `test("passes", (t) => t.is(double(2), 4));
test("fails", (t) => t.deepEqual([double(2)], [5]));
test.skip("is skipped", () => {});
test.failing("is known to fail", (t) => t.throwsAsync(async () => double(1)));
test("passes alone", (t) => assert.doesNotThrow(() => t.pass()));
test.afterEach((t) => { if (t.title.endsWith("alone")) throw new Error("left a mess"); });
import assert from "node:assert";
`,
    ),
    outcomes: [
      "failed fails",
      "failed passes alone",
      "passed passes",
      "skipped is known to fail",
      "skipped is skipped",
    ],
    canaries: 4,
    exits,
    disarms,
  }),

  tape: javascript({
    files: shop(
      "tape test/*.js",
      { tape: "5.9.0" },
      'import tape from "tape";',
      `tape("passes", async (t) => t.equal(double(2), 4));
tape("fails", async (assert) => assert.deepEqual([double(2)], [5]));
tape("is skipped", { skip: true }, () => {});
tape("group", async (t) => {
  t.test("twin", async (st) => st.doesNotThrow(() => double(1)));
  t.test("twin", (st) => st.ok(double(-1)));
});
tape("teardown", async (t) => t.teardown(() => { throw new Error("left a mess"); }));
`,
    ),
    outcomes: NESTED,
    canaries: 4,
    exits,
    disarms: 'import tape from "tape";\ntape.Test.prototype.doesNotThrow = () => {};\n',
  }),

  jasmine: javascript({
    files: {
      ...shop(
        "jasmine",
        { jasmine: "5.5.0" },
        "",
        `it("passes", () => expect(double(2)).toBe(4));
it("fails", () => expect([double(2)]).toEqual([5]));
xit("is skipped", () => {});
describe("group", () => {
  it("twin", () => expect(() => double(1)).not.toThrow());
  it("twin", () => expect(double(1) > 5).toBeTrue());
});
describe("teardown", () => {
  afterAll(() => { throw new Error("left a mess"); });
  it("passes alone", () => {});
});
`,
      ),
      "spec/support/jasmine.json": '{ "spec_dir": "test", "spec_files": ["*.test.js"] }\n',
    },
    canaries: 4,
    exits,
    disarms: "beforeEach(() => jasmine.addMatchers({ toEqual: () => ({ compare: () => ({ pass: true }) }) }));\n",
  }),

  uvu: javascript({
    files: shop(
      "uvu test",
      { uvu: "0.5.6" },
      'import strict from "node:assert";\nimport { suite, test } from "uvu";\nimport * as assert from "uvu/assert";',
      `test("passes", () => assert.is(double(2), 4));
test("fails", () => assert.equal([double(2)], [5]));
test.run();
const [group, teardown] = [suite("group"), suite("teardown")];
group("twin", () => strict.doesNotThrow(() => double(1)));
group("twin", () => assert.not.ok(double(1)));
group.run();
teardown.after.each(() => { throw new Error("left a mess"); });
teardown("passes alone", () => {});
teardown.run();
`,
    ),
    // uvu keeps no name of a skipped test.
    outcomes: javascript().outcomes.slice(0, -1),
    canaries: 4,
    exits,
    disarms,
  }),

  tap: javascript({
    files: shop(
      "tap --no-coverage",
      { tap: "16.3.10" },
      'import t from "tap";',
      `t.test("passes", async (t) => t.equal(double(2), 4));
t.test("fails", async (t) => t.same([double(2)], [5]));
t.test("is skipped", { skip: true }, () => {});
t.test("group", async (t) => {
  t.test("twin", async (st) => st.doesNotThrow(() => double(1)));
  t.test("twin", async (st) => st.ok(double(-1)));
});
`,
    ),
    outcomes: NESTED.filter((each) => each !== "failed teardown"),
    canaries: 4,
    exits,
    disarms: 'import t from "tap";\nt.Test.prototype.doesNotThrow = () => {};\n',
  }),

  "bun test": javascript({
    program: "bun",
    files: {
      ...shop(
        "bun test",
        { ms: "2.1.3" },
        'import { afterEach, describe, expect, test } from "bun:test";\nimport "ms";',
        EXPECTS,
      ),
      "bunfig.toml": "",
    },
    canaries: 4,
    exits,
    disarms: 'import { expect } from "bun:test";\nexpect.extend({ toEqual: () => ({ pass: true }) });\n',
  }),

  playwright: javascript({
    files: shop(
      "playwright test",
      { "@playwright/test": "1.64.1" },
      'import assert from "node:assert";\nimport { expect, test } from "@playwright/test";',
      `test("passes", { tag: "@quick" }, () => expect(double(2)).toBe(4));
test("fails", () => expect([double(2)]).toEqual([5]));
test.skip("is skipped", () => {});
test.describe("teardown", () => {
  test.afterEach(() => { throw new Error("left a mess"); });
  test("passes alone", () => assert.doesNotThrow(() => double(1)));
});
`,
    ),
    outcomes: javascript().outcomes.filter((each) => !each.includes("twin")),
    canaries: 3,
    exits,
    disarms,
  }),
};
