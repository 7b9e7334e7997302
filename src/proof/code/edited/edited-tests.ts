// What a patch does to the tests that the base has. They may be added to or made stricter, never weaker or gone.
import { groupBy, once, unique } from "../../../core/collections.js";
import type { Notice } from "../../../core/errors.js";
import type { TestResult } from "../../../core/evidence.js";
import type { EditedTest } from "../../../core/proof.js";
import { firstLine, listed, plural } from "../../../core/text.js";
import { syntaxOf } from "../../../ecosystems/ecosystems.js";
import { isProgram } from "../../../syntax/programs.js";
import type { StaticTest } from "./assertions.js";
import { type TestEdit, testEdits } from "./matching.js";
import { resultsByTest } from "./outcomes.js";
import { canUse, changedNames, type Module, mentions, moduleOf, type TextFile, testsOf } from "./test-code.js";
import { type ChangedText, dataLosses, isReadBy } from "./test-data.js";

export interface TestChanges {
  /** Changed tests, helpers and data, and source files that may have tests inside. */
  files: readonly (ChangedText & { isSource?: boolean })[];
  /** The test code that the patch leaves alone. */
  unchanged(): Promise<TextFile[]>;
  /** What the runner reported on the base, and with the whole patch. */
  results: { before: readonly TestResult[]; after: readonly TestResult[] };
}

export interface EditedTests {
  edits: EditedTest[];
  doubts: Notice[];
  /** The IDs of the base's tests whose assertions are all kept, maybe under other names. */
  kept: string[];
}

const HINT = "Check that what was asserted no longer needs to hold, then settle it with `repopilot approve`.";

async function bothSides({ files, unchanged }: TestChanges): Promise<[StaticTest[], StaticTest[]]> {
  const [before, after]: [Module[], Module[]] = [[], []];
  const users = new Set<TextFile>();
  for (const { path, isSource, ...texts } of files.filter(({ path }) => syntaxOf(path)?.tests)) {
    const old = await moduleOf({ path, text: texts.before ?? "" }, isSource);
    const next = await moduleOf({ path, text: texts.after ?? "" }, isSource);
    if (texts.before !== undefined) before.push(old);
    if (texts.after !== undefined) after.push(next);
    const names = changedNames(old, next);
    for (const file of names.length > 0 ? await unchanged() : [])
      if (canUse(file, path) && names.some((name) => mentions(file.text, name))) users.add(file);
  }
  const shared = await Promise.all([...users].map((file) => moduleOf(file)));
  return [testsOf([...before, ...shared]), testsOf([...after, ...shared])];
}

function weakening(path: string, edits: readonly TestEdit[]): Notice {
  const [{ old, next = old, lost }] = edits as [TestEdit];
  const example = firstLine(lost?.written.at?.text ?? "", 100);
  const names = listed(edits.map((each) => each.old.name));
  const message = `${plural(edits.length, "test")} of ${path} left with fewer or weaker assertions: ${names}.${example && ` Not kept: ${example}`}`;
  return { code: "fewer-assertions", message, hint: HINT, path: next.path, line: next.line };
}

async function codeEdits(changes: TestChanges): Promise<EditedTests> {
  const [before, after] = await bothSides(changes);
  const results = new Map([
    ...resultsByTest(before, changes.results.before),
    ...resultsByTest(after, changes.results.after),
  ]);
  const count = (test: StaticTest, isSkipped: boolean) =>
    results.get(test)?.filter(({ outcome }) => (outcome === "skipped") === isSkipped).length ?? 0;
  const mayReplace = (next: StaticTest, old: StaticTest) =>
    count(old, false) === 0
      ? next.kind === "test" || next.kind === old.kind
      : count(next, false) > 0 && count(next, true) <= count(old, true);
  const edits = testEdits(before, after, mayReplace);
  // A test that stays in place keeps nothing if the runner no longer finds it.
  const keeps = ({ old, next, change }: TestEdit) =>
    (change === "moved" || change === "extended") && (!next || mayReplace(next, old));
  const idsOf = (isKept: boolean) =>
    edits
      .filter((edit) => keeps(edit) === isKept)
      .flatMap(({ old }) => results.get(old) ?? [])
      .map(({ id }) => id);
  const unkept = new Set(idsOf(false));
  // The verdict names a removed test that the runner knew.
  const stillReported = new Set(changes.results.after.map(({ id }) => id));
  const isReported = ({ old, change }: TestEdit) =>
    change === "removed" && results.get(old)?.some(({ id }) => !stillReported.has(id));
  const weakened = groupBy(
    edits.filter((edit) => edit.lost && !isReported(edit)),
    ({ old }) => old.path,
  );
  return {
    edits: edits.map(({ old, next, change }) => ({
      path: old.path,
      name: old.name,
      line: next?.path === old.path ? next.line : old.line,
      change,
    })),
    doubts: [...weakened].map(([path, each]) => weakening(path, each)),
    kept: idsOf(true).filter((id) => !unkept.has(id)),
  };
}

async function dataEdits({ files, unchanged }: TestChanges): Promise<Omit<EditedTests, "kept">> {
  const data = files.filter(({ path, before, after }) => !isProgram(path, before ?? after ?? ""));
  const existing = data.filter(({ before }) => before !== undefined);
  if (existing.length === 0) return { edits: [], doubts: [] };
  const code = files.filter((file) => !data.includes(file));
  const readers = [...code.map(({ path, before = "" }) => ({ path, text: before })), ...(await unchanged())];
  // Snapshots change their names only along with their tests.
  const labels = unique(code.flatMap(({ path }) => syntaxOf(path)?.tests?.snapshotLabels ?? []));
  const losses = dataLosses(data, labels);
  const read = existing.filter(({ path }) => isReadBy(path, readers));
  return {
    edits: read.map(({ path, after }) => {
      const [kept, lost] = after === undefined ? (["moved", "removed"] as const) : (["extended", "weakened"] as const);
      return { path, name: "(data)", line: losses.get(path)?.line ?? 1, change: losses.has(path) ? lost : kept };
    }),
    doubts: read.flatMap(({ path }) => {
      const loss = losses.get(path);
      const message = `${path} is data that tests read, and no longer holds: ${loss?.what}`;
      return loss ? [{ code: "test-data-changed", message, hint: HINT, path, line: loss.line }] : [];
    }),
  };
}

export async function editedTests(changes: TestChanges): Promise<EditedTests> {
  if (changes.files.every(({ before }) => before === undefined)) return { edits: [], doubts: [], kept: [] };
  const cached = { ...changes, unchanged: once(changes.unchanged) };
  const [code, data] = [await codeEdits(cached), await dataEdits(cached)];
  return { edits: [...code.edits, ...data.edits], doubts: [...code.doubts, ...data.doubts], kept: code.kept };
}
