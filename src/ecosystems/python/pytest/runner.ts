import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import picomatch from "picomatch";
import { unique } from "../../../core/collections.js";
import { isWithin, joinPaths } from "../../../core/paths.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { textsOf } from "../../../git/tree-files.js";
import { reportOfEvents } from "../../../project/results/events.js";
import type { KnownRunner } from "../../../project/runner.js";
import {
  execCall,
  flagsAndOperands,
  freshOutput,
  programOf,
  textsIn,
  valuesOf,
  type Word,
  withoutFlags,
  wordOf,
} from "../../../project/shell/calls.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { plantPythonCanary } from "./canary.js";
import { graftDoctests } from "./doctests.js";
import { pytestConfiguration, pytestSetting } from "./settings.js";

const USUAL_FILES = ["test_*.py", "*_test.py"];
const LOADING = /^--(doctest-modules|no-?migrations)$/;
const LOADING_VALUED = /^(-[co]|--(ds|dc|doctest-glob|import-mode|ignore(-glob)?|asyncio-mode))$/;
const UNITTEST_VALUED = /^(-[kspt]|--(start-directory|pattern|top-level-directory))$/;

/** `unittest` and Django also collect such files as tests.py. */
async function unittestFiles(files: TreeFiles): Promise<string[]> {
  const candidates = await textsOf(
    files,
    files.paths.filter((path) => /(^|\/)test(?!_)\w*\.py$/.test(path)),
  );
  const withTests = candidates.filter(
    ({ text }) => /^class .*TestCase\b/m.test(text) && /^\s+(async )?def test/m.test(text),
  );
  return unique(withTests.map(({ path }) => posix.basename(path)));
}

/** The arguments with which pytest runs what `python -m unittest` would. */
function fromUnittest(args: readonly Word[], files: TreeFiles): Word[] {
  const operands = textsIn(flagsAndOperands(args, UNITTEST_VALUED).operands);
  const discovers = operands[0] === "discover";
  const start = [...valuesOf(args, /^(-s|--start-directory)$/), ...(discovers ? operands.slice(1, 2) : [])];
  const patterns = [...valuesOf(args, /^(-p|--pattern)$/), ...(discovers ? operands.slice(2, 3) : [])];
  const named = (discovers ? [] : operands).map((name) => {
    const parts = name.split(".");
    const length = parts.findIndex((_part, index) => files.has(`${parts.slice(0, index + 1).join("/")}.py`)) + 1;
    if (length > 0) return [`${parts.slice(0, length).join("/")}.py`, ...parts.slice(length)].join("::");
    return name.includes("/") ? name : parts.join("/");
  });
  return [...start, ...named, ...patterns.flatMap((pattern) => ["-o", `python_files=${pattern}`])].map(wordOf);
}

function argumentsOf(words: readonly Word[], files: TreeFiles): Word[] | undefined {
  const program = programOf(words);
  if (program === "pytest" || program === "py.test") return words.slice(1);
  const at = textsIn(words).indexOf("-m") + 1;
  if (!/^(python[\d.]*|coverage)$/.test(program) || at === 0) return undefined;
  const [module, ...args] = words.slice(at);
  if (module?.text === "coverage") return argumentsOf(words.slice(at), files);
  return module?.text === "pytest" ? args : module?.text === "unittest" ? fromUnittest(args, files) : undefined;
}

async function patternsOf(
  args: readonly Word[],
  files: TreeFiles,
): Promise<{ patterns: string[]; isWidened: boolean }> {
  const overridden = valuesOf(args, /^-o$/).find((value) => value.startsWith("python_files="));
  const stated = overridden?.slice("python_files=".length).split(/\s+/) ?? (await pytestSetting(files, "python_files"));
  if (stated.length > 0) return { patterns: stated, isWidened: false };
  const more = await unittestFiles(files);
  return { patterns: [...USUAL_FILES, ...more], isWidened: more.length > 0 };
}

function matcherOf(patterns: readonly string[]): (path: string) => boolean {
  const matches = picomatch(
    patterns.map((pattern) => `**/${pattern}`),
    { dot: true },
  );
  return (path) => path.endsWith(".py") && matches(path);
}

/** Django's own command sets this, and pytest-django needs it. */
async function djangoVariables(files: TreeFiles): Promise<Record<string, string>> {
  const module = /DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)/.exec((await files.text("manage.py")) ?? "")?.[1];
  return module && (await pytestSetting(files, "DJANGO_SETTINGS_MODULE")).length === 0
    ? { DJANGO_SETTINGS_MODULE: module }
    : {};
}

export const pytest: KnownRunner = {
  name: "pytest",
  ecosystem: "python",
  failureCodes: [1],
  configurationIn: pytestConfiguration,
  plantCanary: plantPythonCanary,

  async suggest(files) {
    const example = files.paths.find(matcherOf((await patternsOf([], files)).patterns));
    if (example) return { line: "pytest", why: `${example} is a Python test file` };
    return (await pytestSetting(files, "addopts")).length > 0 ? { line: "pytest", why: "it has settings" } : undefined;
  },

  adopt({ words }, files) {
    const args = argumentsOf(words, files) ?? [];
    const loading = args.filter((word) => !withoutFlags(args, LOADING, LOADING_VALUED).includes(word));
    // pytest takes a file of any name when it is given one. Doctests are wanted only where they were asked for.
    const paths = args.filter(
      (word, index) =>
        !/^-./.test(word.text) &&
        !/^(--(cov|ignore|deselect|rootdir)|-[ckmpo])$/.test(args[index - 1]?.text ?? "") &&
        files.paths.some((path) => isWithin(path, joinPaths(word.text))),
    );
    const needsPaths =
      textsIn(loading).some((flag) => flag.startsWith("--doctest")) ||
      textsIn(paths).some((path) => path.endsWith(".py") && !matcherOf(USUAL_FILES)(path));
    return [wordOf("pytest"), ...loading, ...(needsPaths ? paths : [])];
  },

  async recognise(call, files) {
    const given = argumentsOf(call.words, files);
    if (!given) return undefined;
    const args = withoutFlags(given, /^(-f|--looponfail|--pdb|--sw|--stepwise)$/);
    const { patterns, isWidened } = await patternsOf(args, files);
    const widened = isWidened ? ["-o", `python_files=${patterns.join(" ")}`] : [];
    const options = [...textsIn(args), ...(await pytestSetting(files, "addopts"))].map(wordOf);
    const globs = valuesOf(options, /^--doctest-glob$/).map((glob) => `**/${glob.replace(/["']/g, "")}`);
    const [isTestFile, isDoctestFile] = [matcherOf(patterns), picomatch(globs)];
    // The order of a set decides the order and the IDs of the cases that are made from it.
    const env = { PYTHONHASHSEED: "0", ...(await djangoVariables(files)) };
    return {
      collects: (path) => isTestFile(path) || isDoctestFile(path),
      loads: [
        ...valuesOf(options, /^-c$/),
        ...valuesOf(options, /^-p$/).map((name) => `${name.replaceAll(".", "/")}.py`),
      ],
      graft: textsIn(options).includes("--doctest-modules") ? graftDoctests : undefined,
      async run(session, selection, { bail, cover, trace } = {}) {
        const events = freshOutput();
        const request = await session.write(
          randomUUID(),
          JSON.stringify({
            selection,
            trace: trace && INSIDE.source,
            cover: cover?.filter((path) => path.endsWith(".py")),
          }),
        );
        const own = ["--rootdir=.", "--continue-on-collection-errors", `--maxfail=${bail ? 1 : 0}`];
        const launch = ["python", `${INSIDE.assets}/python/run_pytest.py`, events, request];
        await execCall(session, call, [...launch, ...widened, ...args, ...own], {
          env,
        });
        return reportOfEvents(await session.read(events));
      },
    };
  },
};
