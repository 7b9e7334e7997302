import { posix } from "node:path";
import { readPackageJson } from "../environments/package-json.js";
import { INSIDE } from "../sandbox/sandbox.js";
import { commandsIn } from "./command-line.js";
import { reportOfEvents } from "./events.js";
import type { Runner } from "./runner.js";

const TEST_FILE = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?[jt]s$/;

export const nodeTest: Runner = {
  name: "node:test",
  ecosystem: "node",

  async detect(files, config) {
    const script = config.test ?? readPackageJson(await files.text("package.json")).scripts.test ?? "";
    const words = commandsIn(script).find((each) => each[0] === "node" && each.includes("--test"));
    if (!words) return undefined;
    const args = words.slice(1);
    return {
      argv: words,
      why: `the test command is \`${script}\``,
      collects: (path) => TEST_FILE.test(path),
      async run(session, selection) {
        const events = `${INSIDE.output}/events.jsonl`;
        const own = [
          `--import=${INSIDE.assets}/node-test/markers.mjs`,
          `--test-reporter=${INSIDE.assets}/node-test/reporter.mjs`,
          `--test-reporter-destination=${events}`,
          "--test-reporter=spec",
          "--test-reporter-destination=stdout",
        ];
        const chosen = selection ? [...args.filter((word) => word.startsWith("-")), ...selection.files] : args;
        await session.exec(["node", ...own, ...chosen]);
        return reportOfEvents(await session.read(events));
      },
    };
  },

  async steering(path, text) {
    if (/(^|\/)node_modules\//.test(path)) return text;
    if (posix.basename(path) !== "package.json") return "";
    return commandsIn(readPackageJson(text).scripts.test ?? "")
      .filter((words) => words.includes("--test"))
      .join("\n");
  },

  async plantCanary(_path, text, name) {
    const [, test] = /^(test|it|describe)\(/m.exec(text) ?? [];
    const methods = new Set(
      [...text.matchAll(/\bassert\.((?:deep|strict|deepStrict)?[eE]qual)\(/g)].map((match) => match[1]),
    );
    if (!test || methods.size === 0) return undefined;
    const canaries = [...methods].map((method) => `test("${name} ${method}", () => assert.${method}([1], [2]));`);
    return test === "test" ? `${text}\n${canaries.join("\n")}\n` : undefined;
  },
};
