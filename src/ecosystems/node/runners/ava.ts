import { textsOf } from "../../../git/tree-files.js";
import type { KnownRunner, Selection } from "../../../project/runner.js";
import { flagsAndOperands, textsIn, valuesOf, withoutFlags } from "../../../project/shell/calls.js";
import { canaryPlanter, importedAs } from "./canary.js";
import { assetPath, runWithPlugin } from "./plugin.js";
import { namesIn } from "./selecting.js";
import { CODE, configurationOf, globMatcher, resolveModules, settingsNamed } from "./settings.js";
import { isUsualTest, startOf, suggestIfDeclared } from "./starting.js";

const SETTINGS = /(^|\/)ava[\w.-]*\.config\.[cm]?js$/;
const TEST_FILE = /^((src|source)\/)?test\.\w+$|(^|\/)(__tests__\/|tests?\/|test-[^/]*$)|\.(spec|test)\.\w+$/;
const HELPER = /(^|\/)(_(?!_)[^/]*|(__)?(helpers?|fixtures?)(__)?)(\/|$)/;
const VALUED = /^(-[cmT]|--(config|concurrency|match|node-arguments|timeout))$/;
const MOST_TITLES = 200;

/** `--match` takes patterns, in which `*` only matches more. */
function matchFlags(selection: Selection): string[] {
  const titles = namesIn(selection);
  if (!titles || titles.length > MOST_TITLES || titles.some((title) => /^[!(]|[\\\0]/.test(title))) return [];
  return [...titles, ...(selection.canary ? [`${selection.canary}*`] : [])].map((title) => `--match=${title}`);
}

export const ava: KnownRunner = {
  name: "ava",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: canaryPlanter({
    declarer: importedAs("ava"),
    hasContext: true,
    // A test with no assertion fails too, which would hide one that was disarmed.
    body: (failing) => `async (t) => { t.pass(); await ${failing}; }`,
  }),
  configurationIn: configurationOf(SETTINGS, "ava", /^(verbose|tap|watchMode|ignoredByWatcher)$/),
  suggest: suggestIfDeclared("ava", "ava", TEST_FILE),

  async recognise(call, files) {
    const start = startOf(call.words, /^ava$/);
    if (!start || /^(reset-cache|debug)$/.test(start.args[0]?.text ?? "")) return undefined;
    const dashes = textsIn(start.args).indexOf("--") >>> 0;
    const own = withoutFlags(start.args.slice(0, dashes), /^(-[wu]|--(watch|update-snapshots|fail-fast))$/);
    const { flags, operands } = flagsAndOperands(own, VALUED);
    const named = resolveModules(files, valuesOf(flags, /^--config$/));
    const settings = ["package.json", ...named, ...files.paths.filter((path) => /^ava\.config\.\w+$/.test(path))];
    const stated = (keys: RegExp) => settingsNamed(files, settings, keys, "ava");
    const globs = await stated(/^files$/);
    const [isStated, isOperand] = [globMatcher(globs), globMatcher(textsIn(operands))];
    const isFound = (path: string) =>
      CODE.test(path) &&
      (globs.some((glob) => !glob.startsWith("!")) ? isStated(path) : TEST_FILE.test(path)) &&
      !HELPER.test(path);
    const readsTypeScript = (await textsOf(files, settings)).some(({ text }) =>
      /\b(extensions|rewritePaths)["']?\s*:/.test(text),
    );
    const canName = (file: string) =>
      isFound(file) &&
      /^[\w./@ -]+$/.test(file) &&
      (readsTypeScript || /js$/.test(file)) &&
      (operands.length === 0 || isOperand(file));
    const filtersNames = [...valuesOf(flags, /^(-m|--match)$/), ...(await stated(/^match$/))].length > 0;
    const interpreter = start.head.length > 1 ? start.head.slice(0, -1) : ["node"];
    return {
      collects: (path) => isFound(path) || isOperand(path) || (isUsualTest(path) && !HELPER.test(path)),
      loads: [...named, ...resolveModules(files, await stated(/^require$/))],
      run(session, selection, { bail } = {}) {
        const words = [
          ...[...interpreter, assetPath("ava-main.mjs")],
          ...(selection?.files.every(canName) ? selection.files : operands),
          ...[...flags, bail ? "--fail-fast" : "--no-fail-fast"],
          ...(selection && !filtersNames ? matchFlags(selection) : []),
          ...start.args.slice(dashes),
        ];
        return runWithPlugin(session, call, words, { bail });
      },
    };
  },
};
