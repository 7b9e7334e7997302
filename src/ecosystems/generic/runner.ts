// Commands that RepoPilot has no adapter for: they give an exit code, and perhaps JUnit XML.
import { posix } from "node:path";
import { joinPaths } from "../../core/paths.js";
import type { TreeFiles } from "../../git/tree-files.js";
import type { Invocation, Runner } from "../../project/runner.js";
import { runners } from "../runners.js";

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*[._-](test|spec)|[^/]*(Tests?|Spec)|specs?\/.*)\.\w+$/;
const SETTINGS =
  /(^|\/)(\.mocharc\.\w+|\.taprc|ava\.config\.\w+|\.rspec|phpunit\.xml(\.dist)?|junit-platform\.properties)$/;
const SETTINGS_OF: Record<string, string> = {
  make: "Makefile",
  mvn: "pom.xml",
  gradle: "build.gradle",
  tox: "tox.ini",
};

/** Any known runner may be behind the command, so what holds for one of them holds for it. */
export const plainRunner: Runner = {
  name: "the test command",
  async configurationIn(path, text) {
    return SETTINGS.test(path)
      ? text
      : (await Promise.all(runners.map((runner) => runner.configurationIn(path, text)))).join("");
  },
  async graft(path, source, tests) {
    return runners.find(({ ecosystem }) => ecosystem === "rust")?.graft?.(path, source, tests);
  },
  async plantCanary(path, text, name) {
    return (await Promise.all(runners.map((runner) => runner.plantCanary(path, text, name)))).find(Boolean);
  },
};

/** What can be told of a command from its line alone. The scripts that it names are its configuration. */
export function plainInvocation(line: string, files: TreeFiles): Pick<Invocation, "collects" | "loads"> {
  const collects = (path: string) => TEST_FILE.test(path);
  const named = line
    .split(/[\s"'=;<>()&|]+/)
    .map((word) => (Object.hasOwn(SETTINGS_OF, word) ? SETTINGS_OF[word] : undefined) ?? joinPaths(word));
  return {
    collects,
    loads: named.filter((path) => path !== "" && !posix.isAbsolute(path) && files.has(path) && !collects(path)),
  };
}

export function exitCodeOnly(line: string, files: TreeFiles): Invocation {
  return {
    ...plainInvocation(line, files),
    async run(session) {
      await session.exec(["sh", "-c", line]);
      return { tests: [], load_errors: [], unfinished: [], exit_code_only: true };
    },
  };
}
