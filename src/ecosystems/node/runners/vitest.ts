import type { KnownRunner } from "../../../project/runner.js";
import { execCall, freshOutput, programOf, valuesOf, withoutFlags } from "../../../project/shell/calls.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { declaredIn, readPackageJson } from "../managers/package-json.js";
import { plantJavaScriptCanary } from "./canary.js";
import { namePattern, readReport } from "./selecting.js";
import { codeOf, commonConfiguration, globMatcher, resolveModules, settingsNamed } from "./settings.js";

const TEST_FILE = /\.(test|spec)(-d)?\.[cm]?[jt]sx?$/;
const SETTINGS = /(^|\/)(vitest|vite)[\w.-]*\.(config|workspace|projects|shared)[\w.-]*\.([cm]?[jt]s|json)$/;
const UNRELATED = /^(build|server|preview|coverage|reporters?)$/;
const INTERACTIVE = /^(-w|--watch|--ui|--open|-u|--update|--run|--changed|--passWithNoTests|--outputFile\.\w+)$/;

export const vitest: KnownRunner = {
  name: "vitest",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: plantJavaScriptCanary,
  configurationIn: async (path, text) =>
    SETTINGS.test(path) && !/^(docs?|examples?|playground)\//.test(path)
      ? codeOf(path, text, UNRELATED)
      : commonConfiguration(path, text),

  async suggest(files) {
    const isDeclared = "vitest" in declaredIn(readPackageJson(await files.text("package.json")));
    return isDeclared && files.paths.some((path) => TEST_FILE.test(path))
      ? { line: "vitest", why: "package.json depends on it" }
      : undefined;
  },

  async recognise(call, files) {
    if (programOf(call.words) !== "vitest" || /^(bench|typecheck|list)$/.test(call.words[1]?.text ?? ""))
      return undefined;
    const given = call.words.slice(1).filter(({ text }, index) => index > 0 || !/^(run|watch|dev)$/.test(text));
    const args = withoutFlags(given, INTERACTIVE, /^--(reporters?|outputFile|bail)$/);
    const named = resolveModules(files, valuesOf(args, /^(-c|--config)$/));
    const settings = [...named, ...files.paths.filter((path) => SETTINGS.test(path) && !path.includes("/"))];
    const isIncluded = globMatcher(await settingsNamed(files, settings, /^include$/));
    const declared = declaredIn(readPackageJson(await files.text("package.json")));
    const provider = ["v8", "istanbul"].find((name) => `@vitest/coverage-${name}` in declared);
    // A project that is used to Plug'n'Play has no such folder to leave out. The flag came with Vitest 1.1.
    const globs = await settingsNamed(files, settings, /^(in|ex)clude$/);
    const mayCollectDependencies =
      globs.length > 0 &&
      ![...globs, ...args.map(({ text }) => text)].some((text) => /node_modules|^--exclude/.test(text)) &&
      /^[~^]?(1\.[1-9]|[2-9]|\d\d)/.test(String(declared.vitest));
    const filtersNames = valuesOf(args, /^(-t|--testNamePattern)$/).length > 0;
    return {
      collects: (path) => TEST_FILE.test(path) || isIncluded(path),
      loads: [
        ...named,
        ...resolveModules(files, await settingsNamed(files, settings, /^(setupFiles|globalSetup|runner)$/)),
      ],
      async run(session, selection, { bail, cover } = {}) {
        const measured = cover && provider && freshOutput();
        const coverage = measured
          ? [
              "enabled",
              "reportOnFailure",
              `provider=${provider}`,
              "reporter=lcovonly",
              `reportsDirectory=${measured}`,
              ...cover.map((path) => `include=${path}`),
            ]
          : ["enabled=false"];
        const events = freshOutput();
        const pattern = selection && !filtersNames && namePattern(selection, "innermost");
        const hasTypeTests = selection?.files.some((file) => /-d\.\w+$/.test(file));
        const words = [
          ...["vitest", "run", ...(selection?.files ?? [])],
          ...(selection || measured
            ? [
                ...withoutFlags(args, hasTypeTests ? /^--coverage$/ : /^--(coverage|typecheck)$/, /^--coverage\./),
                ...coverage.map((option) => `--coverage.${option}`),
              ]
            : args),
          ...(mayCollectDependencies ? ["--exclude=**/node_modules/**"] : []),
          ...(pattern ? [`--testNamePattern=${pattern}`] : []),
          ...[
            "--passWithNoTests",
            `--bail=${bail ? 1 : 0}`,
            "--reporter=default",
            `--reporter=${INSIDE.assets}/node/vitest-reporter.mjs`,
          ],
        ];
        await execCall(session, call, words, { env: { REPOPILOT_EVENTS: events } });
        return readReport(session, events, measured);
      },
    };
  },
};
