// The smallest project with a failing test, for what runs outside Vitest.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const HALF = "export const half = (cents) => Math.floor(cents / 2);\n";
const FILES = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  "half.js": HALF,
  "half.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { half } from "./half.js";

test("rounds", () => assert.equal(half(999), 500));
`,
};

export function writeHalfRepository(root) {
  mkdirSync(root);
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(root, name), text);
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Base"]]) {
    execFileSync("git", [...author, ...args], { cwd: root, stdio: "pipe" });
  }
}
