import { expect, test } from "vitest";
import { ecosystems } from "../../src/ecosystems/ecosystems.js";
import { rangeOfSpecifier } from "../../src/ecosystems/python/managers/interpreter.js";
import { overflow } from "../../src/environments/eviction.js";
import { shownOf } from "../../src/environments/toolchains/installed.js";
import { meets, requirement } from "../../src/environments/toolchains/versions.js";

const packageManagers = ecosystems.flatMap(({ managers }) => managers);

const declared = (path, text) =>
  packageManagers
    .find((manager) => manager.isManifest(path))
    .dependencies(path, text)
    .map(({ name, version }) => `${name} ${version}`);

// `V` is the dependency's version, and `P` the project's own.
test.each([
  ["package.json", "a", '{ "version": "P", "overrides": { "a@1": "V" } }'],
  ["package-lock.json", "@s/a", '{ "packages": { "": { "version": "P" }, "node_modules/@s/a": { "version": "V" } } }'],
  [
    "pnpm-lock.yaml",
    "a",
    "importers:\n  .:\n    devDependencies:\n      a:\n        version: V(peer@P)\npackages:\n  a@V: {}\n",
  ],
  ["pnpm-workspace.yaml", "a", "catalog:\n  a: ^V\n"],
  ["yarn.lock", "@s/a", '"@s/a@^1", "@s/a@^1.1":\r\n  version "V"\r\n'],
  ["yarn.lock", "a", '"a@npm:^1":\n  version: V\n'],
  [
    "uv.lock",
    "a",
    '[[package]]\nname = "own"\nversion = "P"\nsource = { editable = "." }\n[[package]]\nname = "a"\nversion = "V"\n',
  ],
  ["pyproject.toml", "a-b", '[project]\nversion = "P"\ndependencies = ["A_b >= V"]\n'],
  ["pyproject.toml", "a", '[tool.poetry]\nversion = "P"\n[tool.poetry.group.dev.dependencies]\na = "^V"\n'],
  ["setup.py", "a", 'setup(version="P", extras_require={"test": ["a[x]>=V"]})'],
  ["setup.cfg", "a", "[metadata]\nversion = P\n[options]\ninstall_requires =\n  a>=V\n"],
  ["requirements/test.txt", "a", "-r base.txt\r\na==V # for P\r\n"],
  ["go.mod", "x.y/a", "module m\nrequire (\n\tx.y/a vV // P\n)\n"],
  ["Cargo.toml", "a", '[dependencies]\nown = { path = "own", version = "P" }\n[target.x.dev-dependencies]\na = "V"\n'],
  [
    "Cargo.lock",
    "a",
    '[[package]]\nname = "own"\nversion = "P"\n[[package]]\nname = "a"\nversion = "V"\nsource = "r"\n',
  ],
])("%s shows a new version of %s, and no release of the project", (path, name, template) => {
  const at = (version, own) => declared(path, template.replaceAll("V", version).replaceAll("P", own));
  const before = at("1.0.0", "3.0.0");

  const added = at("2.0.0", "3.0.0").filter((each) => !before.includes(each));
  expect([...new Set(added.map((each) => each.replace(/ .*2\.0\.0.*/, "")))]).toEqual([name]);
  expect(at("1.0.0", "4.0.0")).toEqual(before);
  expect(declared(path, "{[ not a manifest")).toEqual([]);
});

test.each([
  [">=3.10", [10, 11, 12]],
  [">=3.9,<3.11", [9, 10]],
  ["^3.11", [11, 12]],
  ["==3.10.*", [10]],
  ["~=3.11.2", [11]],
  [">=2.7, !=3.0.*, !=3.1.*, !=3.9.*, !=3.11.*, <4", [10, 12]],
  ["~3.9 || ^3.12", [9, 12]],
  [">3.10", [10, 11, 12]],
  ["", [9, 10, 11, 12]],
])("Python %j allows %j", (specifier, minors) => {
  expect(
    [9, 10, 11, 12].filter((minor) => meets(`3.${minor}.5`, requirement(rangeOfSpecifier(specifier), ""))),
  ).toEqual(minors);
});

test("a tool that only checks types is not something that tests import", () => {
  const manifest = '{ "devDependencies": { "tstyche": "7", "chai": "5" } }';
  const npm = packageManagers.find(({ name }) => name === "npm");
  expect(npm.dependencies("package.json", manifest).flatMap(({ imports }) => imports)).toEqual(["chai"]);
});

test("a toolchain that is unpacked into the home folder shows only its own parts", () => {
  const shown = (prefix) => shownOf({ env: { HOME: "/home/a" }, folder: "/" }, prefix, ["bin/node"]);
  expect(["/home/a", "/home/a/.local", "/home/a/.nvm/v22"].map(shown)).toEqual([
    ["/home/a/bin/node"],
    ["/home/a/.local/bin/node"],
    ["/home/a/.nvm/v22"],
  ]);
});

test("the least recently used environments go first, and one that may be in use stays", () => {
  const hours = (count) => count * 3_600_000;
  const kept = [9.5, 2, 9.9, 5].map((hour) => ({ name: String(hour), bytes: 10, used_ms: hours(hour) }));
  const evicted = (bound) => overflow(kept, bound, hours(10)).map(({ name }) => name);
  expect([40, 35, 0].map(evicted)).toEqual([[], ["2"], ["5", "2"]]);
});
