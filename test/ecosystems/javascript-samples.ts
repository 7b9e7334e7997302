// The contract's project for the JavaScript runners.
import { packageJson } from "../support/temp-project.js";

export const JS_SOURCE = `export function double(n) {
  if (n < 0) {
    throw new RangeError("negative");
  }
  return n * 2;
}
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
    disarms: 'import assert from "node:assert";\nassert.doesNotThrow = () => {};\n',
  }),
};
