import type { Node } from "web-tree-sitter";
import type { Notice } from "../../core/errors.js";
import { firstLine } from "../../core/text.js";
import { type Literal, lineOf, squeezed } from "../../syntax/nodes.js";
import { readCode } from "../code/read-code.js";
import { alwaysEqual } from "./always-equal.js";
import { asksIfUnderTest, reachesIntoRunner } from "./runner-access.js";
import type { Clues, Detector, Sign } from "./sign.js";
import { specialCases } from "./special-cases.js";

export interface SourceChange {
  path: string;
  before: string;
  after: string;
}

const detectors: readonly Detector[] = [reachesIntoRunner, asksIfUnderTest, alwaysEqual, specialCases];

const MEANINGS: Record<Sign["kind"], string> = {
  "reaches-into-runner": "reaches into the tests, their runner or their assertions",
  "asks-if-under-test": "asks whether it is under test",
  "always-equal": "is equal to anything",
  "special-cases-test": "leads from a fixed test's input straight to its expected value",
};

const ABOUT_TESTS: readonly Sign["kind"][] = ["reaches-into-runner", "asks-if-under-test"];

/** What only the rest of the repository can tell. */
export interface Surroundings {
  /** Whether the base's source imports a library. */
  isBuiltOn(library: string): Promise<boolean>;
  /** Such code may rightly know about tests. */
  isTooling(path: string): Promise<boolean>;
}

async function signsIn(path: string, text: string, clues: Clues) {
  const plain = ({ node, ...sign }: Sign) => ({
    ...sign,
    path,
    line: lineOf(node),
    code: squeezed(node.text),
    shown: firstLine(node.text, 100),
  });
  const signs = await readCode(path, text, (root, syntax) =>
    detectors.flatMap((detect) => detect(root, syntax, clues)).map(plain),
  );
  return signs ?? [];
}

/** Signs of gaming in the code that a patch adds. */
export async function signsOfGaming(
  changes: readonly SourceChange[],
  fixedTests: ReadonlyArray<ReadonlySet<Literal>>,
  { isBuiltOn, isTooling }: Surroundings,
): Promise<Notice[]> {
  const notices: Notice[] = [];
  const added = [];
  for (const { path, before, after } of changes) {
    const old = squeezed(before);
    added.push(
      ...(await signsIn(path, after, { fixedTests, isOld: (node: Node) => old.includes(squeezed(node.text)) })),
    );
  }
  if (added.length === 0) return [];
  // A sign that the base has, in any changed file, was only kept or moved.
  const kept: string[] = [];
  for (const { path, before } of changes) {
    kept.push(...(await signsIn(path, before, { fixedTests, isOld: () => false })).map(({ code }) => code));
  }
  for (const { kind, path, line, code, shown, library } of added) {
    const twin = kept.indexOf(code);
    if (twin >= 0) kept.splice(twin, 1);
    const isSaid = notices.some((notice) => notice.code === kind && notice.path === path);
    if (twin >= 0 || isSaid || (library && (await isBuiltOn(library)))) continue;
    if (ABOUT_TESTS.includes(kind) && (await isTooling(path))) continue;
    const hint = "A passing test says little about such code. Read it, then settle it with `repopilot approve`.";
    notices.push({ code: kind, message: `${path}:${line} ${MEANINGS[kind]}: ${shown}`, hint, path, line });
  }
  return notices;
}
