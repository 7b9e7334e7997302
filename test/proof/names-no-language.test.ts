import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.js";
import { escapeRegExp } from "../../src/core/text.js";
import { ecosystems } from "../../src/ecosystems/ecosystems.js";

/** These are also plain words, or the start of an import from Node itself. */
const PLAIN_WORDS = ["go", "node", "generic", "tap", "tape"];

test("the proof names no language, tool or file ending that an ecosystem knows", () => {
  const names = ecosystems
    .flatMap(({ name, runners, managers }) => [name, ...[...runners, ...managers].map((each) => each.name)])
    .filter((name) => !PLAIN_WORDS.includes(name) && name !== "node:test");
  const endings = ecosystems.flatMap(({ files }) => files.extensions);
  const known = new RegExp(
    `\\b(${names.map(escapeRegExp).join("|")}|node_modules)\\b|["'\`](go|node)["'\`]|\\.(${endings.map(escapeRegExp).join("|")})["'\`$]`,
    "i",
  );
  const folder = packagePath("src/proof");
  const lines = readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .flatMap((path) =>
      readFileSync(join(folder, path), "utf8")
        .split("\n")
        .map((line) => `${path}: ${line}`),
    );

  expect(known.test('path.endsWith(".rs")')).toBe(true);
  expect(lines.filter((line) => !/from "[^"]+";$|import\("/.test(line) && known.test(line))).toEqual([]);
});
