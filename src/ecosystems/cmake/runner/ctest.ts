// Lists a build's tests, and has CTest run them with further arguments. It still sees to their fixtures and properties.
import { posix } from "node:path";
import { z } from "zod";
import { quoted } from "../../../core/shell.js";
import { jsonOf } from "../../../core/text.js";
import { byLine } from "../../../project/results/reports.js";
import type { Session } from "../../../project/runner.js";
import { freshOutput, lineOf, type Word } from "../../../project/shell/calls.js";
import type { Build } from "./build.js";
import { EVENT } from "./frameworks.js";

const MOST_LINES_BETWEEN_EVENTS = 60;
const LONGEST_LINE = 2000;

const listed = z.object({
  name: z.string(),
  /** Left out if its program is not there. */
  command: z.array(z.string()).optional(),
  properties: z.array(z.object({ name: z.string(), value: z.unknown() })).default([]),
});
export type ListedTest = z.infer<typeof listed>;

export interface TestRun {
  status?: "passed" | "failed" | "skipped";
  lines: string[];
}

export async function listTests(session: Session, { call, folder }: Build, flags: readonly Word[]) {
  const list = freshOutput();
  const line = lineOf(call, ["ctest", ...flags, "--show-only=json-v1"]);
  await session.exec(["sh", "-c", `cd ${quoted(folder)} && (${line}) > ${list}`]);
  const text = (await session.read(list)) ?? "";
  return z.object({ tests: z.array(listed) }).safeParse(jsonOf(text.slice(text.search(/^\{/m)))).data?.tests;
}

const literal = (text: string) => `"${text.replace(/[\\"$]/g, "\\$&")}"`;

function propertyOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((each) => String(each).replaceAll(";", "\\;")).join(";");
  return typeof value === "boolean" ? (value ? "ON" : "OFF") : String(value);
}

function testFileOf(tests: readonly ListedTest[]): string {
  const commands = tests.map(({ name, command = ["NOT_AVAILABLE"], properties }, index) => {
    // Two folders may each have a test of one name.
    const own = literal(tests.findIndex((other) => other.name === name) < index ? `${name} #${index}` : name);
    const plain = properties.filter(({ value }) => [value].flat().every((each) => typeof each !== "object"));
    const pairs = plain.map((each) => `${literal(each.name)} ${literal(propertyOf(each.value))}`);
    return `add_test(${own} ${command.map(literal).join(" ")})\nset_tests_properties(${own} PROPERTIES ${pairs.join(" ")})\n`;
  });
  return commands.join("");
}

/** One run for each test, in their order. A program's own lines come behind its number, so it cannot forge CTest's. */
export async function runTests(
  session: Session,
  { call }: Build,
  tests: readonly ListedTest[],
  flags: readonly Word[],
) {
  const runs = tests.map((): TestRun & { quiet: number } => ({ lines: [], quiet: 0 }));
  const onLine = (line: string) => {
    const [, speaker, said = ""] = /^(\d+): (.*)/s.exec(line) ?? [];
    const [, ended, rest = ""] = /^ *\d+\/\d+ Test +#(\d+): (.*)/s.exec(line) ?? [];
    const run = runs[Number(speaker ?? ended) - 1];
    if (!run || /^(Test command|Working Directory|Test timeout computed to be): /.test(said)) return;
    if (speaker) {
      run.quiet = EVENT.test(said) ? 0 : run.quiet + 1;
      if (run.quiet > MOST_LINES_BETWEEN_EVENTS) run.lines.splice(-MOST_LINES_BETWEEN_EVENTS / 2, 1);
      run.lines.push(said.slice(-LONGEST_LINE).trimEnd());
    } else if (/ Passed +[\d.]+ sec$/.test(rest)) run.status = "passed";
    else if (/\*\*\*(Skipped|Not Run \(Disabled\)) +[\d.]+ sec$/.test(rest)) run.status = "skipped";
    else {
      run.status = "failed";
      run.lines.push(rest);
    }
  };
  if (tests.length === 0) return runs;
  const folder = freshOutput();
  const file = await session.write(`${posix.basename(folder)}.cmake`, testFileOf(tests));
  const line = `mkdir ${folder} && cd ${folder} && cp ${file} CTestTestfile.cmake && ${lineOf(call, ["ctest", ...flags, "--verbose"])}`;
  await session.exec(["sh", "-c", line], { onStdout: byLine(onLine), env: { GTEST_COLOR: "no" } });
  return runs;
}
