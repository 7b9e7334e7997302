import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseCases, parseResults, score } from "../../src/core/evaluation.js";
import { packagePath } from "../../src/core/package.js";
import { mcpInProcess } from "../support/mcp.js";
import { startCli } from "../support/repo.js";

const cases = parseCases("cases", readFileSync(packagePath("assets/evaluation-cases.json")));
const perfect = ({ id, expected_tool }) => ({
  case_id: id,
  answer_correct: true,
  completed: true,
  hallucinated: false,
  selected_tool: expected_tool,
  tool_calls: 1,
  latency_ms: 100,
  error: null,
});

test("the cases cover seven categories and every GitHub tool, and allow only the writes that they ask for", async () => {
  await using mcp = await mcpInProcess({});
  const tools = (await mcp.client.listTools()).tools.filter(({ inputSchema }) => inputSchema.properties.owner);
  const writes = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);

  expect(cases.length).toBeGreaterThanOrEqual(15);
  expect(new Set(cases.map(({ category }) => category)).size).toBe(7);
  expect(new Set(cases.flatMap((each) => each.expected_tool ?? []))).toEqual(new Set(tools.map(({ name }) => name)));
  expect(cases.filter((each) => each.allows_write).map((each) => each.expected_tool)).toEqual(writes);
});

test("each figure counts what was recorded", () => {
  const [a, b, c, d] = cases.map(perfect);
  const results = [
    { ...a, selected_tool: `mcp__repopilot__${a.selected_tool}` },
    { ...b, answer_correct: false, hallucinated: true, selected_tool: null, tool_calls: 0 },
    { ...c, answer_correct: false, completed: false, tool_calls: 4, latency_ms: 900, error: "timed out" },
    { ...d, answer_correct: false, completed: false },
  ];

  expect(score(cases.slice(0, 4), results)).toEqual({
    case_count: 4,
    answer_accuracy: 0.25,
    task_completion_rate: 0.5,
    hallucination_rate: 0.25,
    tool_selection_accuracy: 0.75,
    average_tool_calls: 1.5,
    average_latency_ms: 300,
    error_count: 1,
  });
});

test("nothing is scored when a result is missing, doubled, unknown or incomplete", () => {
  const all = cases.map(perfect);
  const incomplete = Buffer.from(JSON.stringify([{ ...all[0], hallucinated: undefined }]));

  expect(() => score(cases, all.slice(1))).toThrow(`no result for ${cases[0].id}`);
  expect(() => score(cases, [...all, all[0]])).toThrow("more than one result");
  expect(() => score(cases, [...all, { ...all[0], case_id: "other" }])).toThrow("unknown case other");
  expect(() => parseResults("r.json", incomplete)).toThrow("r.json: 0.hallucinated");
});

test("eval prints its cases, and scores results for them", async () => {
  const listed = (await startCli(["eval", "--json"], {}).done).json();
  const input = `\ufeff${JSON.stringify(listed.cases.map(perfect))}\r\n`;

  expect((await startCli(["eval", "-"], { input }).done).stdout).toMatch(/^answer_accuracy +1$/m);
});
