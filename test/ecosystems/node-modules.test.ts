import { expect, test } from "vitest";
import { nodeModules } from "../../src/ecosystems/node/modules.js";
import { ANY_FILE } from "../../src/project/ecosystem.js";

const texts = {
  "package.json": '{ "name": "shop" }',
  "tsconfig.json": `{ // With comments, and a last comma.
    "compilerOptions": { "paths": { "shop": ["./src/index.ts"], "@/*": ["./src/*"], "built": ["./types/built"], "*": ["./src/*"], } } }`,
  "web/tsconfig.app.json": '{ "compilerOptions": { "baseUrl": "app", "paths": { "@/*": ["*"] } } }',
  "src/index.ts": "",
  "src/cart.ts": "",
  "web/app/cart.tsx": "",
  "types/built.d.ts": "",
};
const files = { paths: Object.keys(texts), has: (path) => path in texts, text: async (path) => texts[path] };

test.each([
  ["shop", ["src/index"]],
  ["@/cart.js", ["src/cart", "web/app/cart"]],
  ["@/generated", [ANY_FILE]],
  ["built", [ANY_FILE]],
  ["cart", [ANY_FILE]],
  ["node:fs", []],
])("an import of %s may load %j", async (specifier, expected) => {
  expect((await nodeModules(files)).loadedBy("test/a.test.ts", `import "${specifier}";`)).toEqual(expected);
});
