import type { KnownRunner, Selection } from "../../../project/runner.js";
import { flagsAndOperands, textsIn, valuesOf, withoutFlags } from "../../../project/shell/calls.js";
import { canaryPlanter, importedAs } from "./canary.js";
import { assetPath, runWithPlugin } from "./plugin.js";
import { namePattern } from "./selecting.js";
import { configurationOf, resolveModules, settingsNamed } from "./settings.js";
import { isUsualTest, startOf, suggestIfDeclared, testsNamedBy } from "./starting.js";

const COMMANDS = /^(build|plugin|report|replay|repl|list|config|versions?|help)$/;
const VALUED =
  /^(-[gjMt]|--(grep|jobs|timeout|before|after|rcfile|tsconfig|include|exclude|serial|coverage-(map|report|exclude)|(node|nyc|test)-arg|test-(env|regex|ignore)|branches|functions|lines|statements))$/;
const REPLACED = /^(-[bBw]|-R\w+|--(bail|no-bail|watch|changed|snapshot))$/;

/** `--grep` takes one pattern for each level, so this one picks among a file's outermost tests. */
function grepFlags(selection: Selection): string[] {
  const pattern = namePattern(selection, "outermost");
  return pattern ? [`--grep=/${pattern}/`] : [];
}

export const tap: KnownRunner = {
  name: "tap",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: canaryPlanter({
    declarer: importedAs("tap", ".test"),
    hasContext: true,
    body: (failing) => `async (t) => { await ${failing}; }`,
  }),
  configurationIn: configurationOf(/(^|\/)\.taprc$/, "tap", /^(reporter|color|coverage-report|show-full-coverage)$/),
  suggest: suggestIfDeclared("tap", "tap", /^tests?\/.*\.[cm]?[jt]s$/),

  async recognise(call, files) {
    const start = startOf(call.words, /^tap$/);
    if (!start || COMMANDS.test(start.args[0]?.text ?? "")) return undefined;
    const given = start.args.filter(({ text }, index) => index > 0 || text !== "run");
    const { flags, operands } = flagsAndOperands(withoutFlags(given, REPLACED, /^(-R|--reporter)$/), VALUED);
    const named = resolveModules(files, valuesOf(flags, /^--rcfile$/));
    const stated = (keys: RegExp) => settingsNamed(files, ["package.json", ".taprc", ...named], keys, "tap");
    const isTest = testsNamedBy([...textsIn(operands), ...(await stated(/^(files|include)$/))]);
    const filtersNames = [...valuesOf(flags, /^(-g|--grep)$/), ...(await stated(/^grep$/))].length > 0;
    // Such a file is run from where it is compiled to.
    const runsCompiled = [...textsIn(operands), ...(await stated(/^(files|include)$/))].some((spec) =>
      /^(\.\/)?(dist|build|out)\b/.test(spec),
    );
    const canName = (file: string) => !runsCompiled && (isUsualTest(file) || isTest(file));
    const loaded = [...valuesOf(flags, /^--(before|after)$/), ...(await stated(/^(before|after)$/))];
    return {
      collects: isTest,
      loads: [...named, ...resolveModules(files, loaded)],
      run(session, selection) {
        const words = [
          ...["node", assetPath("tap-main.cjs"), ...start.head, ...flags, "--reporter=tap", "--no-bail"],
          ...(selection && !filtersNames ? grepFlags(selection) : []),
          ...(selection?.files.every(canName) ? selection.files : operands),
        ];
        return runWithPlugin(session, call, words, { selection });
      },
    };
  },
};
