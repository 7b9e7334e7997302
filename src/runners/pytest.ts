import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { INSIDE } from "../sandbox/sandbox.js";
import { withSyntax } from "../syntax/parse.js";
import { commandsIn } from "./command-line.js";
import { reportOfEvents } from "./events.js";
import type { Runner } from "./runner.js";

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
/** Settings files, and what Python would load before or in place of pytest. */
const STEERS_WHOLLY =
  /(^|\/)(\.?pytest\.(ini|toml)|(site|user)customize(\.py|\/.*)|[^/]*\.pth|[^/]*-info\/entry_points\.txt)$/;

function steeringOfPyproject(text: string): string {
  try {
    const { tool, project } = parseToml(text) as {
      tool?: { pytest?: unknown };
      project?: Record<string, { pytest11?: unknown }>;
    };
    const parts = [tool?.pytest, project?.["entry-points"]?.pytest11].filter(Boolean);
    return parts.length > 0 ? JSON.stringify(parts) : "";
  } catch {
    return text;
  }
}

function steeringOfConftest(text: string): Promise<string> {
  return withSyntax("python", text, (root) =>
    root.namedChildren
      .filter(
        (node) => node.type !== "comment" && /\b(pytest_\w+|collect_ignore\w*|_pytest|hookimpl)\b/.test(node.text),
      )
      .map((node) => node.text)
      .join("\n"),
  );
}

export const pytest: Runner = {
  name: "pytest",
  ecosystem: "python",

  async detect(files, config) {
    const words = commandsIn(config.test ?? "").find((each) => each.includes("pytest"));
    const example = files.paths.find((path) => TEST_FILE.test(path));
    if (config.test ? !words : !example) return undefined;
    const args = words?.slice(words.indexOf("pytest") + 1) ?? [];
    return {
      argv: ["pytest", ...args],
      why: words ? "the test command names it" : `${example} is a Python test file`,
      collects: (path) => TEST_FILE.test(path),
      async run(session, selection) {
        const events = `${INSIDE.output}/events.jsonl`;
        const request = await session.write("request.json", JSON.stringify({ events, selection }));
        const own = [
          "--rootdir=.",
          "--continue-on-collection-errors",
          "--maxfail=0",
          "-o",
          "cache_dir=/tmp/pytest-cache",
        ];
        await session.exec(["python", `${INSIDE.assets}/pytest/launch.py`, request, ...args, ...own]);
        return reportOfEvents(await session.read(events));
      },
    };
  },

  async steering(path, text) {
    const name = posix.basename(path);
    if (STEERS_WHOLLY.test(path)) return text;
    if (name === "pyproject.toml") return steeringOfPyproject(text);
    if (name === "conftest.py") return steeringOfConftest(text);
    if (name === "tox.ini" || name === "setup.cfg")
      return (
        text
          .split(/^(?=\[)/m)
          .find((section) => /^\[(tool:)?pytest\]/.test(section))
          ?.trim() ?? ""
      );
    return "";
  },

  async plantCanary(_path, text, name) {
    return `${text}\n\n\ndef test_${name}():\n    assert [1] == [2]\n`;
  },
};
