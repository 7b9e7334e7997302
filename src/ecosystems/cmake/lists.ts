// What CMake's own files say.
import { isTestSource, SOURCE_OR_HEADER } from "./sources.js";

const TOKEN =
  /#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|[()]|(?:"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|[^\s()"\\#])+/g;
const LISTS_SOURCES = /^(add_library|add_executable|target_sources|set|list)$/;
const REGISTERS_TESTS = /^(add_executable|target_link_libraries|\w*add_\w*tests?\w*|\w+_discover_tests)$/;
const TURNS_TESTS_ON = /(^|_)(UNIT_?)?TEST(S|ING)?$/i;
const OTHER_TESTS =
  /(^|_)(NO|DISABLE|SKIP|WITHOUT|CUDA|GPU|FUZZ\w*|PERF\w*|BENCH\w*|STRESS|SYSTEM|EXTRA|LONG|SLOW|NETWORK|INTEGRATION|INSTALL|COVERAGE|VALGRIND|USE|GOOGLE)_/i;

export const isCmakeFile = (path: string) => /(^|\/)CMakeLists\.txt$|\.cmake(\.in)?$/.test(path);

export interface Command {
  /** In lower case. */
  name: string;
  args: string[];
}

export function commandsIn(text: string): Command[] {
  const commands: Command[] = [];
  let depth = 0;
  for (const [token] of text.replace(/^\uFEFF|\r/g, "").matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (token === ")") depth = Math.max(0, depth - 1);
    if (depth > 0) commands.at(-1)?.args.push(token);
    else if (!/^[()]$/.test(token)) commands.push({ name: token.toLowerCase(), args: [] });
    if (token === "(") depth++;
  }
  return commands;
}

/**
 * All but the project's version and its lists of sources. In a test folder, the list of tests is left out too: the
 * file is frozen with them, so a test that is dropped shows by its outcome.
 */
export function steeringOf(path: string, text: string): string {
  const isAmongTests = /(^|\/)tests?\//i.test(path);
  const isListed = (arg: string) => {
    const file = arg.replaceAll('"', "");
    return SOURCE_OR_HEADER.test(file) && !/^-|[\s;]/.test(file) && (isAmongTests || !isTestSource(file));
  };
  const commands = commandsIn(text)
    .filter(({ name }) => !(isAmongTests && REGISTERS_TESTS.test(name)))
    .map(({ name, args }) => {
      if (name === "project") return [name, args.filter((_, index) => args[index - 1] !== "VERSION")];
      if (name === "set" && /VERSION(_(MAJOR|MINOR|PATCH))?$/.test(args[0] ?? "") && /^"?[\d.]+"?$/.test(args[1] ?? ""))
        return [name, args.toSpliced(1, 1)];
      const isFlags = name !== "target_sources" && args.some((arg) => /^"?-/.test(arg));
      return [name, LISTS_SOURCES.test(name) && !isFlags ? args.filter((arg) => !isListed(arg)) : args];
    });
  return commands.length > 0 ? JSON.stringify(commands) : "";
}

export function hasTests(commands: readonly Command[]): boolean {
  return commands.some(({ name }) => /^(add_test|gtest_add_tests|\w+_discover_tests|enable_testing)$/.test(name));
}

/** The options that build the project's ordinary tests, and are not plainly on already. */
export function testOptionsIn(commands: readonly Command[]): string[] {
  return commands.flatMap(({ name, args: [option = "", , value = ""] }) =>
    name === "option" &&
    /^\w+$/.test(option) &&
    TURNS_TESTS_ON.test(option) &&
    !OTHER_TESTS.test(option) &&
    !/^on$/i.test(value)
      ? [option]
      : [],
  );
}

export function leastVersionIn(commands: readonly Command[]): string | undefined {
  const range = commands.find(({ name }) => name === "cmake_minimum_required")?.args[1];
  return /^\d+(\.\d+){0,2}/.exec(range ?? "")?.[0];
}

/** What is found on the machine or fetched, with all that is said of it. */
export function packagesIn(commands: readonly Command[]): { name: string; version: string }[] {
  return commands
    .filter(({ name }) => /^(find_package|fetchcontent_declare|externalproject_add|cpmaddpackage)$/.test(name))
    .map(({ args }) => ({ name: args[args[0] === "NAME" ? 1 : 0] ?? "", version: args.join(" ") }));
}
