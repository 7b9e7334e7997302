import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { completionsOf } from "../../src/cli/completion.js";
import { createProgram } from "../../src/cli/program.js";
import { BIN } from "../support/repo.js";

test.for([
  ["veri", ["verify"]],
  ["-C verify veri", ["verify"]],
  ["verify HEAD --require", ["--require-fix"]],
  ["verify --js", ["--json"]],
  ["verify --patch ", []],
  ["hooks unin", ["uninstall"]],
  ["completions ", ["bash", "zsh", "fish"]],
  ["completions bash ", []],
  ["complet", ["completions"]],
])("`%s` is completed", ([line, expected]) => {
  expect(completionsOf(createProgram(), line.split(" "))).toEqual(expected);
});

test("bash completes with the script that is printed for it", () => {
  const script = `repopilot() { "$NODE" "$BIN" "$@"; }
    eval "$(repopilot completions bash)"
    COMP_WORDS=(repopilot --json cache --f) COMP_CWORD=3
    _repopilot
    echo "\${COMPREPLY[@]}"`;
  const env = { ...process.env, NODE: process.execPath, BIN };
  expect(execFileSync("bash", ["-c", script], { env, encoding: "utf8" })).toBe("--free\n");
});
