import { isUtf8 } from "node:buffer";
import { type Suites, wholeSuite } from "../../../core/evidence.js";
import { sha256 } from "../../../core/hash.js";
import { decode } from "../../../core/text.js";
import { syntaxOf } from "../../../ecosystems/ecosystems.js";
import type { Trees } from "../../../git/trees.js";
import type { ChangedFile } from "../../../patch/changed-files.js";
import type { PatchRole } from "../../roles.js";
import type { TestChanges } from "./edited-tests.js";

/** Data that is no text can only be kept whole. */
function textOf(path: string, bytes?: Buffer): string | undefined {
  return bytes && (isUtf8(bytes) || syntaxOf(path) ? decode(bytes) : `the bytes with the hash ${sha256(bytes)}`);
}

/** The part of a patch that bears on existing tests. */
export function testChangesOf(
  { trees, base, files }: { trees: Trees; base: string; files: readonly ChangedFile[] },
  roleOf: (path: string) => PatchRole,
  suites: Suites,
): TestChanges {
  const changed = new Set(files.map(({ path }) => path));
  return {
    files: files
      .filter(({ path }) => roleOf(path) === "tests" || syntaxOf(path)?.tests?.areInline)
      .map(({ path, oldBytes, newBytes }) => ({
        path,
        before: textOf(path, oldBytes),
        after: textOf(path, newBytes),
        isSource: roleOf(path) !== "tests",
      })),
    async unchanged() {
      const paths = [...(await trees.list(base)).keys()].filter(
        (path) => !changed.has(path) && syntaxOf(path) && roleOf(path) === "tests",
      );
      return Promise.all(paths.map(async (path) => ({ path, text: textOf(path, await trees.read(base, path)) ?? "" })));
    },
    results: { before: suites.baseline.tests, after: wholeSuite(suites).tests },
  };
}
