import { dirname } from "node:path";
import { dig } from "../../../environments/manifests.js";
import type { Host } from "../../../environments/package-manager.js";
import { type Attempt, probeAny, shownOf } from "../../../environments/toolchains.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import type { Toolchain } from "../../../sandbox/sandbox.js";
import { readPyproject } from "./pyproject.js";

const DESCRIBE =
  "import os, sys; print(sys.base_prefix, os.path.realpath(sys.executable), sys.version.split()[0], sep='\\n')";
const MINORS = [14, 13, 12, 11, 10, 9, 8];

/** Whether Python 3.`minor` can meet a requirement such as ">=3.9,<3.13" or "^3.10". */
export function allowsMinor(requirement: string, minor: number): boolean {
  return [...requirement.matchAll(/([<>=~^!]*)\s*3\.(\d+)(\.[\d*]+)?/g)].every(([, operator, written, patch]) => {
    const bound = Number(written);
    if (operator === "<") return minor < bound || (minor === bound && /[1-9]/.test(patch ?? ""));
    if (operator === "<=") return minor <= bound;
    if (operator === "!=") return minor !== bound || patch !== ".*";
    const isPinned = operator === "" || operator === "==" || operator === "~" || (operator === "~=" && patch);
    return isPinned ? minor === bound : minor >= bound;
  });
}

export interface Interpreter {
  toolchain: Toolchain;
  version: string;
  /** How a command in the sandbox names it. */
  program: string;
}

/** The user's own `python3`, unless the project rules that out and they have one that it allows. */
export async function findInterpreter(files: TreeFiles, host: Host): Promise<Interpreter> {
  const { project, tool } = readPyproject(await files.text("pyproject.toml"));
  const required = project["requires-python"] ?? String(dig(tool, "poetry", "dependencies", "python") ?? "");
  const ask = (attempts: Attempt[]) => probeAny(host, attempts, ["-I", "-S", "-c", DESCRIBE]);
  const usual = await ask([{ program: "python3" }, { program: "python3", neutral: true }]);
  const others = MINORS.filter((minor) => allowsMinor(required, minor)).map((minor) => ({
    program: `python3.${minor}`,
    env: { PYENV_VERSION: `3.${minor}` },
  }));
  const fits = !usual[2] || allowsMinor(required, Number(usual[2].split(".")[1]));
  const other = fits ? [] : await ask(others).catch(() => []);
  const [prefix, program, version = "3"] = other.length > 0 ? other : usual;
  const short = version.split(".", 2).join(".");
  const ownParts = [
    `bin/python${short}`,
    `lib/python${short}`,
    `lib/libpython${short}.so.1.0`,
    `include/python${short}`,
  ];
  return {
    toolchain: {
      paths: prefix ? shownOf(host, prefix, ownParts) : [],
      bin: program ? [dirname(program)] : [],
      image: `python:${short}`,
    },
    version: `python ${version}`,
    program: program && !host.usesImage ? program : "python3",
  };
}
