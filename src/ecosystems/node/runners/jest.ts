import { isNamed } from "../../../core/paths.js";
import { escapeRegExp } from "../../../core/text.js";
import type { KnownRunner } from "../../../project/runner.js";
import {
  execCall,
  freshOutput,
  programOf,
  textsIn,
  valuesOf,
  type Word,
  withoutFlags,
} from "../../../project/shell/calls.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { declaredIn, readPackageJson } from "../managers/package-json.js";
import { plantJavaScriptCanary } from "./canary.js";
import { namePattern, readReport } from "./selecting.js";
import {
  codeOf,
  commonConfiguration,
  globMatcher,
  regExpOf,
  resolveModules,
  settingsNamed,
  TRANSFORMS,
} from "./settings.js";

const TEST_FILE = /(^|\/)__tests__\/.*\.[cm]?[jt]sx?$|(^|[/.])(test|spec)\.[cm]?[jt]sx?$/;
const SETTINGS = /(^|\/)jest[\w.-]*[.-](config|preset)[\w.-]*\.([cm]?[jt]s|json)$/;
const REACT_SETUP = /(^|\/)src\/setupTests\.\w+$/;
/** Jest gives every test these in place of the packages that they name. */
const MOCKED_ASSERTIONS = /(^|\/)__mocks__\/(chai|expect|assert)[./]/;
const UNRELATED = /^(collectCoverage\w*|coverage\w+|reporters|verbose)$/;
const LOADED =
  /^(setupFiles(AfterEnv)?|global(Setup|Teardown)|testEnvironment|testRunner|runner|transform|resolver|testSequencer|testResultsProcessor)$/;
const INTERACTIVE = /^(--watch(All)?|-u|--updateSnapshot|-o|--onlyChanged|--ci|-b|--passWithNoTests)$/;

/** How many words start Jest, before its arguments. */
function headLength(words: readonly Word[]): number {
  const program = programOf(words);
  if (program === "jest") return 1;
  if (/^(react-scripts|craco|react-app-rewired)$/.test(program)) return words[1]?.text === "test" ? 2 : 0;
  return program === "node" ? textsIn(words).findIndex((text) => /bin\/jest(\.js)?$|bin jest\)$/.test(text)) + 1 : 0;
}

export const jest: KnownRunner = {
  name: "jest",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: plantJavaScriptCanary,

  async configurationIn(path, text) {
    if ([SETTINGS, TRANSFORMS, REACT_SETUP, MOCKED_ASSERTIONS].some((shape) => shape.test(path)))
      return codeOf(path, text, UNRELATED);
    const { jest: settings, babel } = readPackageJson(isNamed(path, "package.json") ? text : "{}");
    const inManifest =
      settings || babel
        ? JSON.stringify([settings, babel], (key, value) => (UNRELATED.test(key) ? undefined : value))
        : "";
    return inManifest + commonConfiguration(path, text);
  },

  async suggest(files) {
    const isDeclared = "jest" in declaredIn(readPackageJson(await files.text("package.json")));
    return isDeclared && files.paths.some((path) => TEST_FILE.test(path))
      ? { line: "jest", why: "package.json depends on it" }
      : undefined;
  },

  async recognise(call, files) {
    const head = call.words.slice(0, headLength(call.words));
    if (head.length === 0) return undefined;
    const args = withoutFlags(call.words.slice(head.length), INTERACTIVE, /^--(reporters|bail)$/);
    const named = resolveModules(files, valuesOf(args, /^(-c|--config)$/));
    const settings = [
      "package.json",
      ...named,
      ...files.paths.filter((path) => SETTINGS.test(path) && !path.includes("/")),
    ];
    const isMatched = globMatcher(await settingsNamed(files, settings, /^testMatch$/));
    const expressions = (await settingsNamed(files, settings, /^testRegex$/)).flatMap(regExpOf);
    const filtersNames = valuesOf(args, /^(-t|--testNamePattern)$/).length > 0;
    return {
      collects: (path) => TEST_FILE.test(path) || isMatched(path) || expressions.some((each) => each.test(`/${path}`)),
      loads: [...named, ...resolveModules(files, await settingsNamed(files, settings, LOADED))].filter(
        (path) => path !== "package.json",
      ),
      async run(session, selection, { bail, cover } = {}) {
        const measured = cover && freshOutput();
        const coverage = measured
          ? [
              "--coverage",
              "--coverageProvider=v8",
              "--coverageReporters=lcovonly",
              "--coverageThreshold={}",
              `--coverageDirectory=${measured}`,
              ...cover.map((path) => `--collectCoverageFrom=${path}`),
            ]
          : ["--coverage=false"];
        const events = freshOutput();
        const pattern = selection && !filtersNames && namePattern(selection, "innermost");
        const words = [
          // Without its ending, a source's name also finds what it was compiled to.
          ...[...head, ...(selection?.files ?? []).map((file) => escapeRegExp(file.replace(/^src\/|\.\w+$/g, "")))],
          ...(selection || measured
            ? [
                ...withoutFlags(args, /^--(coverage|collectCoverage)$/, /^--(coverage|collectCoverage)[A-Z]/),
                ...coverage,
              ]
            : args),
          ...(pattern ? [`--testNamePattern=${pattern}`] : []),
          ...["--ci", "--watchman=false", "--passWithNoTests", `--bail=${bail ? 1 : 0}`],
          ...["--reporters=default", `--reporters=${INSIDE.assets}/node/jest-reporter.cjs`],
        ];
        await execCall(session, call, words, { env: { REPOPILOT_EVENTS: events } });
        return readReport(session, events, measured);
      },
    };
  },
};
