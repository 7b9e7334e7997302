// A lock file is configuration when it moves a package that the code imports, or one that such a package needs.
import { expect, test } from "vitest";
import { changedFiles } from "../../src/patch/changed-files.js";
import { classify } from "../../src/proof/classify.js";
import { CART, CART_BUG, TILL, TILL_BUG } from "../support/projects.js";
import { tempProject } from "../support/temp-project.js";

const NODE = { ...CART, "src/cart.js": `import "money";\n${CART_BUG}` };
const PYTHON = { ...TILL, "till/prices.py": `import money\n${TILL_BUG}` };
const pnpm = `---
lockfileVersion: '9.0'
importers:
  .:
    packageManagerDependencies:
      pnpm: {specifier: 12.0.0, version: 12.0.0}
packages:
  pnpm@12.0.0: {}
---
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      money: {specifier: '*', version: MONEY}
packages:
  digits@DIGITS: {}
  linter@LINTER: {}
  money@MONEY: {}
snapshots:
  money@MONEY:
    dependencies:
      digits: DIGITS
`;
const npm = JSON.stringify({
  packages: {
    "node_modules/money": { version: "MONEY", dependencies: { digits: "*" } },
    "node_modules/money/node_modules/digits": { version: "DIGITS" },
    "node_modules/linter": { version: "LINTER" },
  },
});
const yarn =
  'digits@*:\n  version "DIGITS"\n\nlinter@*:\n  version "LINTER"\n\nmoney@*:\n  version "MONEY"\n  dependencies:\n    digits "*"\n';
const toml = (needs) =>
  ["digits", "linter", "money"]
    .map((name) => `[[package]]\nname = "${name}"\nversion = "${name.toUpperCase()}"\n`)
    .join("") + needs;

test.each([
  ["pnpm-lock.yaml", NODE, pnpm],
  ["pnpm-lock.yaml", NODE, pnpm.replaceAll("\n", "\r\n")],
  ["package-lock.json", NODE, npm],
  ["yarn.lock", NODE, yarn],
  ["uv.lock", PYTHON, toml('dependencies = [\n    { name = "digits" },\n]\n')],
  ["pdm.lock", PYTHON, toml('dependencies = [\n    "Digits>=1",\n]\n')],
  ["poetry.lock", PYTHON, toml('\n[package.dependencies]\ndigits = "*"\n')],
])("%s", async (path, files, template) => {
  const at = (bumped) => template.replace(/MONEY|DIGITS|LINTER/g, (name) => (name === bumped ? "2.0.0" : "1.0.0"));
  await using project = await tempProject({ ...files, [path]: at() });
  const { trees, base } = project;
  const changedBy = async (text) => {
    const patched = await trees.withFiles(base, new Map([[path, Buffer.from(text)]]));
    return (await classify(trees, await project.detect(), patched, await changedFiles(trees, base, patched)))[0]
      .dependencies;
  };
  expect(await Promise.all(["MONEY", "DIGITS", "LINTER"].map(at).map(changedBy))).toEqual([["money"], ["digits"], []]);
  expect(await changedBy("a format of the future\n".repeat(200))).not.toEqual([]);
});
