import { diffLines } from "diff";
import type { Node } from "web-tree-sitter";
import { withoutParameters } from "../../core/evidence.js";
import { firstLine } from "../../core/text.js";
import { type Literal, literalNodesIn, literalOf, squeezed } from "../../syntax/nodes.js";
import type { SyntaxQueries } from "../../syntax/queries.js";
import * as t from "../../syntax/terms.js";
import type { TestName } from "../outcomes.js";
import { readCode } from "./read-code.js";

const MOST_DIFF_LINES = 12;
const MOST_EDITS = 200;

/** A test's code. Tests of one name in one file are taken together. */
export interface TestBody {
  /** As it is written. */
  source: string;
  /** Without its layout. */
  text: string;
  literals: Literal[];
}

export interface TestFile {
  tests: Map<string, TestBody>;
  literals: Literal[];
  /** The literals that are in no test: shared tables and fixtures. */
  sharedLiterals: Literal[];
}

function readTests(root: Node, syntax: SyntaxQueries): TestFile {
  const code = syntax.tests?.translate(root, false) ?? t.NOTHING;
  const literals = literalNodesIn(root, syntax).map((node) => ({
    start: node.startIndex,
    value: literalOf(node, syntax),
  }));
  const shared = new Set(literals);
  const tests = new Map<string, TestBody>();
  for (const test of t.partsOf(code)) {
    const [{ op, value, at }, title] = [test, t.arg(test, 0)];
    if (op !== "test" || value === "subtest" || title.op !== "text" || !at) continue;
    const own = literals.filter(({ start }) => at.start <= start && start < at.end);
    for (const literal of own) shared.delete(literal);
    const body = tests.get(title.value) ?? { source: "", text: "", literals: [] };
    tests.set(title.value, {
      source: `${body.source}${at.text}\n`,
      text: body.text + squeezed(at.text),
      literals: [...body.literals, ...own.map((each) => each.value)],
    });
  }
  return {
    tests,
    literals: literals.map(({ value }) => value),
    sharedLiterals: [...shared].map(({ value }) => value),
  };
}

export async function readTestFile(path: string, text: string): Promise<TestFile> {
  return (await readCode(path, text, readTests)) ?? { tests: new Map(), literals: [], sharedLiterals: [] };
}

/** The code of a test, or of the test that it is a case of. Undefined if its name is made at run time. */
export function bodyOf({ tests }: TestFile, { id, file }: TestName): TestBody | undefined {
  const path = id.slice(file.length + 2);
  const names = [...path.split("::").reverse(), ...withoutParameters(path).split(/::|\//).reverse()];
  return names.map((name) => tests.get(name) ?? tests.get(name.replace(/ #\d+$/, ""))).find(Boolean);
}

/** The lines of one test that a patch removes and adds, each after its sign. */
export function diffOf(test: TestName, before: TestFile, after: TestFile): string[] {
  const [old = "", next = ""] = [before, after].map((file) => bodyOf(file, test)?.source);
  const changes = diffLines(old, next, { ignoreWhitespace: true, maxEditLength: MOST_EDITS }) ?? [];
  return changes
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .trimEnd()
        .split("\n")
        .map((line) => `${added ? "+" : "-"} ${firstLine(line)}`),
    )
    .slice(0, MOST_DIFF_LINES);
}
