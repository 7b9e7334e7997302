import { expect, test } from "vitest";
import { nodeBuilds } from "../../src/ecosystems/node/managers/builds.js";

const manifest = { name: "cart", main: "dist/cart.js", scripts: { build: "rollup", test: "vitest" } };

test.each([
  ["nothing redirects it", {}, true],
  ["an alias leads to the build", { "vitest.config.ts": "alias: { cart: './dist/cart.js' }" }, true],
  ["another name's alias leads to the source", { "vitest.config.ts": "alias: { '@/cart': './src/cart' }" }, true],
  ["a mock stands in for it", { "test/__mocks__/cart.js": "" }, false],
  ["an alias leads to the source", { "vitest.config.ts": "alias: { cart: resolve('src') }" }, false],
  ["a pattern does", { "vite.config.js": "{ find: /^cart$/, replacement: resolve('./src/index.ts') }" }, false],
  ["Jest's mapper does", { "jest.config.js": "moduleNameMapper: { '^cart$': '<rootDir>/src/index.js' }" }, false],
])("a package that its tests import by name is built unless that leads elsewhere: %s", async (_, more, isBuilt) => {
  const texts = { "test/cart.test.js": 'import cart from "cart";', ...more };
  const files = { paths: Object.keys(texts), has: (path) => path in texts, text: async (path) => texts[path] };

  expect(await nodeBuilds(files, [{ folder: "", manifest }], "npm")).toEqual(
    isBuilt ? ["(npm run build) || true"] : [],
  );
});
