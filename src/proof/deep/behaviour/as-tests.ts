// Differences as new test files, each beside one of the project's own and named like it.
import { posix } from "node:path";
import { groupBy } from "../../../core/collections.js";
import type { Difference } from "../../../core/deep-findings.js";
import { UserError } from "../../../core/errors.js";
import { ecosystems } from "../../../ecosystems/ecosystems.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { ecosystemOf } from "../../../project/ecosystem.js";
import type { Project } from "../../../project/project.js";
import { isCollected } from "../../roles.js";

const wordsOf = (path: string): string[] => path.toLowerCase().match(/[a-z\d]+/g) ?? [];

/** The test file whose path has the most in common with the source file's. */
function neighbourOf(source: string, testFiles: readonly string[]): string | undefined {
  const [words, [stem]] = [wordsOf(source), wordsOf(posix.basename(source))];
  const likeness = (path: string) =>
    wordsOf(path).reduce((sum, word) => sum + (word === stem ? 10 : words.includes(word) ? 1 : -0.1), 0);
  return testFiles
    .filter((path) => ecosystemOf(ecosystems, path) === ecosystemOf(ecosystems, source))
    .sort((a, b) => likeness(b) - likeness(a))[0];
}

/** A free name that the runner collects. */
function nameBeside(neighbour: string, project: Project, files: TreeFiles): string | undefined {
  const [, head = "", ending = ""] = /^(.*?)((?:[._-](?:test|spec))?(?:\.\w+)+)$/.exec(neighbour) ?? [];
  const suffixes = Array.from({ length: 99 }, (_, index) => `_behaviour${index > 0 ? index + 1 : ""}`);
  return suffixes
    .map((suffix) => head + suffix + ending)
    .find((path) => !files.has(path) && isCollected(project, path));
}

/** `testFiles` are those in which tests ran. */
export async function testFilesFor(
  differences: readonly Difference[],
  project: Project,
  files: TreeFiles,
  testFiles: readonly string[],
): Promise<Map<string, Buffer>> {
  const written = new Map<string, Buffer>();
  const known = testFiles.filter((path) => files.has(path) && isCollected(project, path));
  for (const [beside = "", own] of groupBy(differences, ({ path }) => neighbourOf(path, known))) {
    const neighbour = { path: beside, text: (await files.text(beside)) ?? "" };
    const runner = project.runner.name;
    const text = ecosystemOf(ecosystems, beside)?.behaviour?.testsFor({ differences: own, runner, neighbour });
    const path = nameBeside(beside, project, files);
    if (!text || !path) {
      const hint = "`repopilot status --json` has the code of each difference, to copy into a test.";
      throw new UserError("no-test-style", `RepoPilot cannot add a test file that ${runner} would run here.`, hint);
    }
    written.set(path, Buffer.from(text));
  }
  return written;
}
