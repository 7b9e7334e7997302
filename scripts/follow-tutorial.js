// Follows docs/tutorial.md in the current folder, with the `repopilot` on the PATH. Each command must exit as its comment
// says, or with 0, and each block of text must be in what the command before it printed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { marked } from "marked";

const tutorial = readFileSync(new URL("../docs/tutorial.md", import.meta.url), "utf8");
const blocks = marked.lexer(tutorial).filter(({ type }) => type === "code");
assert.deepEqual(new Set(blocks.map(({ lang }) => lang)), new Set(["sh", "text"]));

let [cwd, printed] = [process.cwd(), ""];
for (const { lang, text } of blocks) {
  if (lang === "text") assert.ok(printed.includes(text), `"${text}" is not in:\n${printed}`);
  for (const line of lang === "sh" ? text.split("\n") : []) {
    // The folder that a line ends in comes back on a descriptor of its own.
    const script = `exec 2>&1; trap 'pwd >&3' EXIT; ${line}`;
    const { status, output } = spawnSync("sh", ["-c", script], { cwd, encoding: "utf8", stdio: Array(4).fill("pipe") });
    [printed, cwd] = [output[1], output[3].trim()];
    assert.equal(status, Number(/# exits (\d+)$/.exec(line)?.[1] ?? 0), `${line} exited ${status}:\n${printed}`);
  }
}
