import { counted } from "../../core/collections.js";
import type { Notice } from "../../core/errors.js";
import { listed, plural } from "../../core/text.js";
import type { TestBody, TestFile } from "./test-bodies.js";

export interface ChangedTests {
  path: string;
  before: TestFile;
  after: TestFile;
}

/** Several assertions became one that is run over a table of the same values. */
function becameTable(old: TestBody, next: TestBody, file: TestFile): boolean {
  const loops = ({ text }: TestBody) => text.match(/\b(parametrize|each|forEach|for)\b/g)?.length ?? 0;
  const kept = new Set([...next.literals, ...file.sharedLiterals]);
  return next.assertions.length > 0 && loops(next) > loops(old) && old.literals.every((literal) => kept.has(literal));
}

/** Tests that are left with fewer assertions, unless those moved to another test or to a helper. */
export function weakenedTests(files: readonly ChangedTests[]): Notice[] {
  const [had, have] = [
    counted(files.flatMap(({ before }) => before.assertions)),
    counted(files.flatMap(({ after }) => after.assertions)),
  ];
  const inHelpers = (file: TestFile) =>
    file.assertions.length - [...file.tests.values()].reduce((sum, test) => sum + test.assertions.length, 0);
  const gainedHelpers = files.some(({ before, after }) => inHelpers(after) > inHelpers(before));
  return files.flatMap(({ path, before, after }) => {
    const weakened = [...before.tests].flatMap(([name, old]) => {
      const next = after.tests.get(name);
      if (!next || next.assertions.length >= old.assertions.length || becameTable(old, next, after)) return [];
      const isLost = (assertion: string) => (have.get(assertion) ?? 0) < (had.get(assertion) ?? 0);
      const keepsValues = gainedHelpers && old.literals.every((literal) => after.literals.includes(literal));
      return old.assertions.some(isLost) && !keepsValues ? [{ name, line: next.line }] : [];
    });
    if (weakened.length === 0) return [];
    const message = `${plural(weakened.length, "test")} left with fewer assertions in ${path}: ${listed(weakened.map(({ name }) => name))}.`;
    return [
      {
        code: "fewer-assertions",
        message,
        hint: "Check that what they asserted no longer needs to hold.",
        path,
        line: weakened[0]?.line,
      },
    ];
  });
}
