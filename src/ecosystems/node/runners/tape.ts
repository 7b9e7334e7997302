import type { KnownRunner } from "../../../project/runner.js";
import { flagsAndOperands, textsIn, valuesOf } from "../../../project/shell/calls.js";
import { canaryPlanter, importedAs } from "./canary.js";
import { assetPath, runWithPlugin } from "./plugin.js";
import { configurationOf, resolveModules } from "./settings.js";
import { PRELOADS, startOf, suggestIfDeclared, testScriptOf, testsNamedBy } from "./starting.js";

const VALUED = /^(-[ri]|--(require|import|ignore(-pattern)?))$/;

export const tape: KnownRunner = {
  name: "tape",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: canaryPlanter({
    declarer: importedAs("tape"),
    hasContext: true,
    body: (failing) => `function (t) { ${failing}; t.end(); }`,
  }),
  configurationIn: configurationOf(/(^|\/)\.tapeignore$/, "tape"),
  suggest: suggestIfDeclared("tape", "tape 'test/*.js'", /^test\/[^/]*\.js$/),

  async recognise(call, files) {
    const program = startOf(call.words, /^tape$/);
    const start = program ?? (await testScriptOf(call.words, files, "tape"));
    if (!start) return undefined;
    const words = [...start.head, "-r", assetPath("tape-plugin.cjs"), ...start.args];
    const operands = textsIn(flagsAndOperands(start.args, VALUED).operands);
    return {
      collects: testsNamedBy([...operands, ...resolveModules(files, operands)]),
      loads: resolveModules(files, [...valuesOf(call.words, PRELOADS), ...valuesOf(start.args, /^(-i|--ignore)$/)]),
      run: (session, selection, options) => runWithPlugin(session, call, words, { ...options, selection }),
    };
  },
};
