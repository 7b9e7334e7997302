// Commands that RepoPilot has no adapter for: they give an exit code, and perhaps JUnit XML.
import { type Ecosystem, ecosystemOf } from "./ecosystem.js";
import type { Invocation, Runner } from "./runner.js";

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*[._-](test|spec)|[^/]*(Tests?|Spec)|specs?\/.*)\.\w+$/;

export const looksLikeTest = (path: string) => TEST_FILE.test(path);

const runners = new WeakMap<readonly Ecosystem[], Runner>();

/** Any known runner may be behind the command, so what holds for one of them holds for it. */
export function plainRunner(ecosystems: readonly Ecosystem[]): Runner {
  const known = ecosystems.flatMap((ecosystem) => ecosystem.runners);
  const runner = runners.get(ecosystems) ?? {
    name: "the test command",
    async configurationIn(path, text) {
      if (ecosystems.some(({ files }) => files.otherRunnersSettings?.test(path))) return text;
      return (await Promise.all(known.map((each) => each.configurationIn(path, text)))).join("");
    },
    async graft(path, source, tests) {
      return ecosystemOf(ecosystems, path)
        ?.runners.find(({ graft }) => graft)
        ?.graft?.(path, source, tests);
    },
    async plantCanary(path, text, name) {
      return (await Promise.all(known.map((each) => each.plantCanary(path, text, name)))).find(Boolean);
    },
  };
  runners.set(ecosystems, runner);
  return runner;
}

export function exitCodeRun(line: string): Invocation["run"] {
  return async (session) => {
    await session.exec(["sh", "-c", line]);
    return { tests: [], load_errors: [], unfinished: [], exit_code_only: true };
  };
}
