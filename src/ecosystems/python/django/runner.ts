// Django's own test runner, and the scripts that start it.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import picomatch from "picomatch";
import { joinPaths } from "../../../core/paths.js";
import { type TreeFiles, textsOf } from "../../../git/tree-files.js";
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
import { REQUIREMENTS_FILE } from "../managers/dependencies.js";
import { plantUnittestCanary } from "../pytest/canary.js";
import { pytestConfiguration } from "../pytest/settings.js";

const SCRIPTS = ["runtests.py", "run_tests.py", "tests/runtests.py"];
const STARTS_DJANGO = /\b(get_runner|execute_from_command_line|call_command|DiscoverRunner)\b/;
const COVERAGE_VALUED = /^--(source|include|omit|rcfile|data-file|context|concurrency)$/;
const TEST_FILE = /(^|\/)test[^/]*\.py$/;

/** What Python is given: a script or `-m django`, and then its arguments. */
function programIn(words: readonly Word[]): Word[] {
  const program = programOf(words);
  if (/^django-admin(\.py)?$/.test(program)) return [wordOf("-m"), wordOf("django"), ...words.slice(1)];
  if (!/^(python[\d.]*|coverage)$/.test(program)) return [...words];
  const args = words.slice(program === "coverage" ? 2 : 1);
  const [first] = flagsAndOperands(args, program === "coverage" ? COVERAGE_VALUED : /^-[WX]$/).operands;
  const rest = first ? args.slice(args.indexOf(first)) : [];
  if (!first || args[args.indexOf(first) - 1]?.text !== "-m") return rest;
  return first.text === "coverage" ? programIn(rest) : [wordOf("-m"), ...rest];
}

async function isTestScript(files: TreeFiles, path: string): Promise<boolean> {
  const text = /(^|\/)run_?tests\.py$/.test(path) ? await files.text(path) : undefined;
  return text !== undefined && STARTS_DJANGO.test(text) && !/^\s*import pytest/m.test(text);
}

async function usesPytest(files: TreeFiles): Promise<boolean> {
  if (files.paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path))) return true;
  const manifests = files.paths.filter(
    (path) => REQUIREMENTS_FILE.test(path) || /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile)$/.test(path),
  );
  const tests = files.paths.filter((path) => TEST_FILE.test(path)).slice(0, 50);
  const mentions = async (paths: string[], shape: RegExp) =>
    (await textsOf(files, paths)).some(({ text }) => shape.test(text));
  return (await mentions(manifests, /\bpytest\b/)) || (await mentions(tests, /^(import pytest|def test_)/m));
}

export const djangoTest: KnownRunner = {
  name: "Django",
  ecosystem: "python",
  failureCodes: [1],
  plantCanary: plantUnittestCanary,

  async configurationIn(path, text) {
    if (/^(manage\.py|(tests?\/)?run_?tests\.py)$/.test(path)) return text;
    const runner =
      path.endsWith(".py") &&
      (/^class \w+\(.*\b(DiscoverRunner|TextTestRunner)\b/m.test(text)
        ? text
        : text.match(/^\s*TEST_RUNNER\b.*/gm)?.join("\n"));
    // What would stand in for unittest, or load before it, does so under any runner.
    return (
      runner ||
      (/\.(py|pth)$/.test(path) && posix.basename(path) !== "conftest.py" ? pytestConfiguration(path, text) : "")
    );
  },

  async suggest(files) {
    const scripts = await Promise.all(SCRIPTS.map(async (path) => ((await isTestScript(files, path)) ? [path] : [])));
    const [script] = scripts.flat();
    const hasTests = files.paths.some((path) => TEST_FILE.test(path));
    if (!hasTests || !(script || files.has("manage.py")) || (await usesPytest(files))) return undefined;
    return {
      line: script ? `python ${script}` : "python manage.py test",
      why: `${script ?? "manage.py"} starts Django's runner`,
    };
  },

  adopt: ({ words }) => [wordOf("python"), ...withoutFlags(programIn(words), /^$/, /^--testrunner$/)],

  async recognise(call, files) {
    const given = programIn(call.words);
    const [first = "", second, third] = textsIn(given);
    const isDjango =
      first === "-m" ? second === "django" && third === "test" : /(^|\/)manage\.py$/.test(first) && second === "test";
    if (!isDjango && !(await isTestScript(files, joinPaths(first)))) return undefined;
    const words = withoutFlags(given, /^--(failfast|keepdb|pdb|shuffle)$/, /^--parallel$/);
    const [pattern] = valuesOf(words, /^(-p|--pattern)$/);
    const isNamed = pattern ? picomatch(`**/${pattern}`) : undefined;
    return {
      collects: (path) => TEST_FILE.test(path) || isNamed?.(path) === true,
      loads: first === "-m" ? [] : [joinPaths(first)],
      async run(session, selection, { bail } = {}) {
        const events = freshOutput();
        const request = await session.write(randomUUID(), JSON.stringify({ selection, bail }));
        const launch = ["python", `${INSIDE.assets}/python/run_unittest.py`, events, request];
        // Results from other processes would bypass the recorder.
        await execCall(session, call, [...launch, ...words], {
          env: { DJANGO_TEST_PROCESSES: "1", PYTHONHASHSEED: "0" },
        });
        return reportOfEvents(await session.read(events));
      },
    };
  },
};
