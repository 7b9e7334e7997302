// Differences as tests, for pytest or for unittest.
import { groupBy, unique } from "../../../core/collections.js";
import type { Difference } from "../../../core/deep-findings.js";
import type { TestsRequest } from "../../../project/behaviour.js";

const indented = (lines: readonly string[]) => lines.map((line) => (line === "" ? line : `    ${line}`));

function bodyOf(
  { setup, expression, kind, after: { returns = "", raises, message } }: Difference,
  isUnittest: boolean,
) {
  const equal = (actual: string, expected: string) =>
    isUnittest
      ? `self.assertEqual(${actual}, ${expected})`
      : `assert ${actual} ${/^(True|False|None)$/.test(expected) ? "is" : "=="} ${expected}`;
  // For what is not plain data, the difference is that nothing is raised.
  if (!raises) return [...setup, returns.startsWith("<") ? expression : equal(expression, returns)];
  const raising = `with ${isUnittest ? "self.assertRaises" : "pytest.raises"}(${raises})`;
  const body = indented([...setup, expression]);
  if (kind !== "other_error") return [`${raising}:`, ...body];
  return [
    `${raising} as caught:`,
    ...body,
    equal(`str(caught.${isUnittest ? "exception" : "value"})`, JSON.stringify(message)),
  ];
}

export function testsFor({ differences, runner, neighbour }: TestsRequest): string {
  const isUnittest = !runner.includes("pytest") || /^class .*TestCase\):/m.test(neighbour.text);
  const errors = differences.flatMap(({ after }) => after.raises ?? []);
  const modules = [
    ...(isUnittest ? ["unittest"] : errors.length > 0 ? ["pytest"] : []),
    ...errors.flatMap((name) => /^(.*?)\.(?=[A-Z]|\w+$)/.exec(name)?.[1] ?? []),
  ];
  const names = groupBy(
    differences.flatMap(({ imports }) => imports),
    ({ from }) => from,
  );
  const imports = [
    ...unique(modules).map((name) => `import ${name}`),
    ...[...names].map(
      ([from, each]) =>
        `from ${from} import ${unique(each.map(({ name }) => name))
          .sort()
          .join(", ")}`,
    ),
  ];
  const tests = differences.map((each) => {
    const name = each.function
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("_");
    return [`def test_${name}_${each.number}(${isUnittest ? "self" : ""}):`, ...indented(bodyOf(each, isUnittest))];
  });
  const blocks = isUnittest
    ? [["class TestChangedBehaviour(unittest.TestCase):", ...indented(tests.flatMap((test) => ["", ...test]).slice(1))]]
    : tests;
  return `${[imports, ...blocks].map((lines) => lines.join("\n")).join("\n\n\n")}\n`;
}
