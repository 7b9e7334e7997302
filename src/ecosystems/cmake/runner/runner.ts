import { unique } from "../../../core/collections.js";
import { hashJson } from "../../../core/hash.js";
import { optional, shellLine } from "../../../core/shell.js";
import { BUILD_CACHE } from "../../../environments/package-manager.js";
import { textsOf } from "../../../git/tree-files.js";
import type { KnownRunner } from "../../../project/runner.js";
import { type Call, programOf, textsIn, valuesOf, withoutFlags } from "../../../project/shell/calls.js";
import { commandsIn, hasTests, isCmakeFile, steeringOf, testOptionsIn } from "../lists.js";
import { inlineTestsIn, isTestSource } from "../sources.js";
import { buildLine, configureLine } from "./build.js";
import { plantCanary } from "./canary.js";
import { runSuite, type Suite } from "./suite.js";

const OF_THE_OUTPUT =
  /^(-V+|-Q|--(output-on-failure|verbose|extra-verbose|quiet|progress|no-tests|stop-on-failure|no-compress-output))$/;
const OF_THE_OUTPUT_VALUED = /^(-O|--(output-log|output-junit|test-dir))$/;
/** Scripts, dashboards and presets decide for themselves what is built and where. */
const RUNS_ITS_OWN_WAY = /^(-[SDMTN]|--(preset|script|dashboard|test-action|show-only|version|help))/;
const FOREIGN = /(^|\/)(third[-_]?party|3rd[-_]?party|vendor|extern(al)?|deps|contrib)\//i;

/** `ctest --build-and-test` has RepoPilot do the building, in the cache. Plain `ctest` runs what earlier steps built. */
function suiteOf(call: Call): Suite | undefined {
  const [words, texts] = [call.words.slice(1), textsIn(call.words.slice(1))];
  const [builds, tests] = [texts.indexOf("--build-and-test"), texts.indexOf("--test-command")];
  const [source, given] = [words[builds + 1], builds < 0 ? words : words.slice(tests + 2)];
  if (builds >= 0 && (!source || texts[tests + 1] !== "ctest")) return undefined;
  if (textsIn(given).some((word) => RUNS_ITS_OWN_WAY.test(word))) return undefined;
  const choosing = withoutFlags(given, OF_THE_OUTPUT, OF_THE_OUTPUT_VALUED);
  const others = withoutFlags(choosing, /^-j\d+$/, /^(-j|--(parallel|timeout))$/);
  const flags = { choosing, running: choosing.filter((word) => !others.includes(word)) };
  if (builds < 0 || !source) return { call, ...flags, folder: valuesOf(words, /^--test-dir$/)[0] ?? "." };
  const start = texts.indexOf("--build-options");
  const options = ["-S", source, ...(start < 0 ? [] : words.slice(start + 1, tests))];
  return { call, ...flags, options, folder: `${BUILD_CACHE}/cmake-${hashJson([call.folder, texts]).slice(0, 8)}` };
}

export const ctest: KnownRunner = {
  name: "ctest",
  ecosystem: "cmake",
  plantCanary,

  async configurationIn(path, text) {
    if (isCmakeFile(path)) return steeringOf(path, text);
    return /(^|\/)CMakePresets\.json$/.test(path) ? text : inlineTestsIn(path, text);
  },

  async suggest(files) {
    const own = await textsOf(
      files,
      files.paths.filter((path) => isCmakeFile(path) && !FOREIGN.test(path)),
    );
    const top = commandsIn((await files.text("CMakeLists.txt")) ?? "");
    const isProject = top.some(({ name }) => name === "project");
    if (!isProject || !own.some(({ text }) => hasTests(commandsIn(text)))) return undefined;
    const settings = own.filter(({ path }) => /^cmake\/[^/]*$/i.test(path)).flatMap(({ text }) => commandsIn(text));
    const options = unique(testOptionsIn([...top, ...settings])).map((name) => `-D${name}=ON`);
    const building = ["--build-generator", "Ninja", ...(options.length > 0 ? ["--build-options", ...options] : [])];
    return {
      line: shellLine("ctest", "--build-and-test", ".", "build", ...building, "--test-command", "ctest"),
      why: "CMakeLists.txt adds tests",
    };
  },

  async recognise(call) {
    const suite = programOf(call.words) === "ctest" ? suiteOf(call) : undefined;
    return (
      suite && {
        collects: isTestSource,
        warm: suite.options && `${configureLine(suite)} && { ${optional(buildLine(suite))}; }`,
        run: (session, selection, options) => runSuite(session, suite, selection, options),
      }
    );
  },
};
