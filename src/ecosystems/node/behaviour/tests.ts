// Differences as tests, in the runner's words and with the imports of a neighbouring test file.
import { posix } from "node:path";
import { groupBy, unique } from "../../../core/collections.js";
import type { Difference, ImportedName } from "../../../core/deep-findings.js";
import type { TestsRequest } from "../../../project/behaviour.js";
import { WHOLE_MODULE } from "./exports.js";

interface Style {
  imports: ImportedName[];
  declarer: string;
  /** The test function's. */
  parameter?: string;
  equal(actual: string, expected: string): string;
  /** The last statement of a test, and of the file. */
  testEnding?: string;
  fileEnding?: string;
}

const whole = (from: string, as: string) => ({ from, name: WHOLE_MODULE, as });
const named = (from: string, ...names: string[]) => names.map((name) => ({ from, name }));
const calling = (callee: string) => (actual: string, expected: string) => `${callee}(${actual}, ${expected})`;
const expecting = {
  declarer: "test",
  equal: (actual: string, expected: string) => `expect(${actual}).toEqual(${expected})`,
};
// Unlike the runners' own, Node's strict comparison minds an object's prototype.
const asserting = { declarer: "test", equal: calling("assert.deepStrictEqual") };
const ASSERT = whole("node:assert", "assert");

const STYLES: Record<string, Style> = {
  vitest: { ...expecting, imports: named("vitest", "expect", "test") },
  jest: { ...expecting, imports: [] },
  "bun test": { ...expecting, imports: named("bun:test", "expect", "test") },
  jasmine: { ...expecting, imports: [], declarer: "it" },
  "node:test": { ...asserting, imports: [ASSERT, ...named("node:test", "test")] },
  mocha: { ...asserting, imports: [ASSERT], declarer: "it" },
  uvu: { ...asserting, imports: [ASSERT, ...named("uvu", "test")], fileEnding: "test.run();" },
  ava: { imports: [whole("ava", "test")], declarer: "test", parameter: "t", equal: calling("t.deepEqual") },
  tape: {
    imports: [whole("tape", "test")],
    declarer: "test",
    parameter: "t",
    equal: calling("t.deepEqual"),
    testEnding: "t.end()",
  },
  tap: {
    imports: named("tap", "test"),
    declarer: "test",
    parameter: "t",
    equal: calling("t.same"),
    testEnding: "t.end()",
  },
};

function importLines(from: string, names: readonly ImportedName[], isModule: boolean): string[] {
  const isWhole = ({ name }: ImportedName) => name === WHOLE_MODULE || (isModule && name === "default");
  const members = names
    .filter((each) => !isWhole(each))
    .map(({ name, as }) => (as ? `${name}${isModule ? " as" : ":"} ${as}` : name));
  const bound = [
    ...names.filter(isWhole).map(({ as }) => as),
    ...(members.length > 0 ? [`{ ${unique(members).sort().join(", ")} }`] : []),
  ];
  const source = JSON.stringify(from);
  return unique(bound).map((each) =>
    isModule ? `import ${each} from ${source};` : `const ${each} = require(${source});`,
  );
}

/** With an ending if the neighbour's imports have one. */
function specifierOf(path: string, { neighbour }: TestsRequest): string {
  const relative = posix.relative(posix.dirname(neighbour.path), path).replace(/^(?!\.\.\/)/, "./");
  const ending = /(?:from |require\()["']\.[^"']*\.[cm]?([jt])sx?["']/.exec(neighbour.text)?.[1];
  if (ending === "t" || /\.[cm]js$/.test(path)) return relative;
  return ending ? relative.replace(/\.([cm]?)tsx?$/, ".$1js") : relative.replace(/\.[jt]sx?$/, "");
}

function bodyOf(
  { setup, expression, kind, after: { returns = "", raises, message } }: Difference,
  { equal }: Style,
  isTyped: boolean,
) {
  const statements = (lines: string[]) => lines.map((line) => `${line};`);
  // For what is not plain data, the difference is that nothing is thrown.
  if (!raises) return statements([...setup, returns.startsWith("<") ? expression : equal(expression, returns)]);
  return [
    `let thrown${isTyped ? ": any" : ""};`,
    "try {",
    ...statements([...setup, expression]).map((line) => `  ${line}`),
    "} catch (error) {",
    "  thrown = error;",
    "}",
    ...statements([
      equal("thrown.constructor.name", JSON.stringify(raises)),
      ...(kind === "other_error" ? [equal("thrown.message", JSON.stringify(message))] : []),
    ]),
  ];
}

export function testsFor(request: TestsRequest): string | undefined {
  const { differences, runner, neighbour } = request;
  const style = runner
    .split(" and ")
    .map((name) => STYLES[name])
    .find(Boolean);
  if (!style) return undefined;
  const [isModule, isTyped] = [/^import[\s{]/m.test(neighbour.text), /\.[cm]?tsx?$/.test(neighbour.path)];
  const imports = [
    ...style.imports,
    ...(neighbour.text.includes("@jest/globals") ? named("@jest/globals", "expect", "test") : []),
    ...differences.flatMap((each) => each.imports).map((each) => ({ ...each, from: specifierOf(each.from, request) })),
  ];
  const tests = differences.map((each) => {
    const body = [...bodyOf(each, style, isTyped), ...(style.testEnding ? [`${style.testEnding};`] : [])];
    const head = `${/^\(*await /.test(each.expression) ? "async " : ""}(${style.parameter ?? ""})`;
    const title = JSON.stringify(`${each.function}: changed behaviour ${each.number}`);
    return [`${style.declarer}(${title}, ${head} => {`, ...body.map((line) => `  ${line}`), "});"].join("\n");
  });
  const head = [...groupBy(imports, ({ from }) => from)].flatMap(([from, names]) => importLines(from, names, isModule));
  return `${[head.join("\n"), ...tests, ...(style.fileEnding ? [style.fileEnding] : [])].join("\n\n")}\n`;
}
