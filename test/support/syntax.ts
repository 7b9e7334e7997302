import { editedTests } from "../../src/proof/code/edited/edited-tests.js";
import { signsOfGaming } from "../../src/proof/signs/signs.js";

/** The signs in a new file, as if a fixed test said that split(100, 3) is [34, 33, 33]. */
export async function signsIn(path, after) {
  const alone = { isBuiltOn: async () => false, isTooling: async () => false };
  const signs = await signsOfGaming([{ path, before: "", after }], [new Set([100, 3, 34, 33])], alone);
  return signs.map(({ code }) => code);
}

/** The doubts that an edit of one test file raises. */
export async function doubtsOf(path, before, after) {
  const files = [{ path, before, after, isSource: false }];
  const { doubts } = await editedTests({ files, unchanged: async () => [], results: { before: [], after: [] } });
  return doubts.map(({ code }) => code);
}
