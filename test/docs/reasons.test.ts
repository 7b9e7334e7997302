import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.js";

const CODE = '"([a-z]+(?:-[a-z]+)+)"';
const IN_NOTICE = `\\bcode: ${CODE}`;
const IN_ERROR = `UserError\\(\\s*${CODE}`;

/** Where a reason or a warning can come from, and how its code is written there. An error in a proof becomes a reason. */
const SOURCES = [
  [/^(proof|patch|environments|project|ecosystems|run|app\/proofs)\/|^core\/config/, IN_NOTICE],
  [/^(proof|environments|project|ecosystems|sandbox)\/|^git\/copy/, IN_ERROR],
  [/^proof\//, `\\b(?:about|notices|\\w+Notices)\\(\\s*${CODE}`],
  [/^proof\/signs\//, `\\bkind: ${CODE}`],
];

/** These stop a command before any proof, or belong to another command. */
const NO_REASONS = ["bad-requirements", "no-test-style"];

const read = (path) => readFileSync(packagePath(path), "utf8");
const matches = (text, pattern) => [...text.matchAll(new RegExp(pattern, "gm"))].map(([, found]) => found);

test("docs/reasons.md has one entry for each reason code, and none for a code that is gone", () => {
  const files = readdirSync(packagePath("src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const written = SOURCES.flatMap(([place, pattern]) =>
    files.filter((name) => place.test(name)).flatMap((name) => matches(read(`src/${name}`), pattern)),
  );
  const limits = matches(/type Limit = .*/.exec(read("src/core/evidence.ts"))[0], '"(\\w+)"').map(
    (name) => `${name}-limit`,
  );
  const codes = [...new Set([...written, ...limits])].filter((code) => !NO_REASONS.includes(code));
  const entries = matches(read("docs/reasons.md"), "^\\| `([a-z-]+)` +\\| \\S.*\\| \\S.*\\|$");
  expect(entries.sort()).toEqual(codes.sort());
});
