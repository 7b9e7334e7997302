import { isWithin, joinPaths } from "../../../core/paths.js";
import type { KnownRunner } from "../../../project/runner.js";
import { flagsAndOperands, textsIn, valuesOf, withoutFlags } from "../../../project/shell/calls.js";
import { canaryPlanter } from "./canary.js";
import { assetPath, runWithPlugin } from "./plugin.js";
import { configurationOf, resolveModules } from "./settings.js";
import { isUsualTest, PRELOADS, startOf, suggestIfDeclared, testScriptOf, testsNamedBy } from "./starting.js";

const VALUED = /^(-[riC]|--(require|ignore|cwd))$/;
const IN_TEST_FOLDER = /(^|\/)tests?\/[^/]*\.[cm]?[jt]sx?$/;

export const uvu: KnownRunner = {
  name: "uvu",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: canaryPlanter({
    // The first suite that is both given tests and run, which empties it for more.
    declarer: (callees) => callees.find((callee) => /^[\w$]+$/.test(callee) && callees.includes(`${callee}.run`)),
    body: (failing) => `() => ${failing}`,
    ending: (suite) => `${suite}.run();\n`,
  }),
  configurationIn: configurationOf(/(^|\/)tsm\.js$/, "uvu"),
  suggest: suggestIfDeclared("uvu", "uvu", IN_TEST_FOLDER),

  async recognise(call, files) {
    const program = startOf(call.words, /^uvu$/);
    const start = program ?? (await testScriptOf(call.words, files, "uvu"));
    if (!start) return undefined;
    const args = withoutFlags(start.args, /^(-b|--bail)$/);
    const words = [...start.head, "-r", assetPath("uvu-plugin.cjs"), ...args];
    const [first = ""] = textsIn(flagsAndOperands(args, VALUED).operands);
    const isNamed = testsNamedBy(program ? [first] : resolveModules(files, [first]));
    const isInPackage = (path: string) => isWithin(path, joinPaths(first)) && IN_TEST_FOLDER.test(path);
    return {
      collects: (path) => isUsualTest(path) || isNamed(path) || isInPackage(path),
      loads: resolveModules(files, valuesOf(call.words, PRELOADS)),
      run: (session, selection, options) => runWithPlugin(session, call, words, { ...options, selection }),
    };
  },
};
