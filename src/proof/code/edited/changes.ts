import { isUtf8 } from "node:buffer";
import { type Suites, wholeSuite } from "../../../core/evidence.js";
import { sha256 } from "../../../core/hash.js";
import { decode } from "../../../core/text.js";
import { syntaxOf } from "../../../ecosystems/ecosystems.js";
import { fields, ifRefused } from "../../../git/git.js";
import type { Trees } from "../../../git/trees.js";
import type { ChangedFile } from "../../../patch/changed-files.js";
import type { PatchRole } from "../../roles.js";
import type { TestChanges } from "./edited-tests.js";

/** Data that is no text can only be kept whole. */
function textOf(path: string, bytes?: Buffer): string | undefined {
  return bytes && (isUtf8(bytes) || syntaxOf(path) ? decode(bytes) : `the bytes with the hash ${sha256(bytes)}`);
}

const DATA = /\/.*\.(jsonl?|ndjson|[ct]sv|ya?ml|txt|xml|dat|out|expected)$/i;

/** Data outside the test folders, that tests name and no other code does, by its file or by its folder. */
async function isOnlyForTests(
  trees: Trees,
  tree: string,
  path: string,
  roleOf: (path: string) => PatchRole,
): Promise<boolean> {
  if (!DATA.test(path) || roleOf(path) !== "source") return false;
  const rolesNaming = async (...words: string[]) => {
    const found = await trees.git(["grep", "-lzIF", ...words.flatMap((word) => ["-e", word]), tree]).catch(ifRefused);
    return (found ? fields(found) : [])
      .map((line) => line.slice(tree.length + 1))
      .filter((each) => syntaxOf(each))
      .map(roleOf);
  };
  const [folder, name = ""] = path.split("/").slice(-2);
  return (
    (await rolesNaming(name)).includes("tests") &&
    !(await rolesNaming(name, `${folder}/`, `${folder}"`, `${folder}'`)).includes("source")
  );
}

/** The part of a patch that bears on existing tests. */
export async function testChangesOf(
  { trees, base, files }: { trees: Trees; base: string; files: readonly ChangedFile[] },
  roleOf: (path: string) => PatchRole,
  suites: Suites,
): Promise<TestChanges> {
  const changed = new Set(files.map(({ path }) => path));
  const data = new Set<string>();
  for (const { path, before } of files) if (before && (await isOnlyForTests(trees, base, path, roleOf))) data.add(path);
  return {
    files: files
      .filter(({ path }) => roleOf(path) === "tests" || data.has(path) || syntaxOf(path)?.tests?.areInline)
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
