import { type TreeFiles, textsOf } from "../../../git/tree-files.js";
import type { KnownRunner } from "../../../project/runner.js";
import {
  flagsAndOperands,
  programOf,
  textsIn,
  valuesOf,
  type Word,
  withoutFlags,
  wordOf,
} from "../../../project/shell/calls.js";
import { canaryPlanter, RETURNING } from "./canary.js";
import { assetPath, runWithPlugin } from "./plugin.js";
import { configurationOf, resolveModules, settingsNamed } from "./settings.js";
import { PRELOADS, startOf, suggestIfDeclared, testsNamedBy } from "./starting.js";

const SETTINGS = /(^|\/)(\.mocharc\.\w+|mocha\.opts)$/;
const VALUED = new RegExp(
  `${PRELOADS.source}|^(-[fgjnORstu]|--(compilers|config|exclude|extension|f?grep|file|globals?|ignore|jobs|node-option|opts|package|project|reporter(-options?)?|retries|slow|timeouts?|ui|watch-\\w+))$`,
);

/** Before version 6, Mocha read further arguments from a file. */
async function wordsInOpts(files: TreeFiles, paths: readonly string[]): Promise<Word[]> {
  const texts = await textsOf(
    files,
    paths.filter((path) => path.endsWith(".opts")),
  );
  return texts.flatMap(({ text }) => text.replace(/^#.*|["']/gm, "").match(/\S+/g) ?? []).map(wordOf);
}

export const mocha: KnownRunner = {
  name: "mocha",
  ecosystem: "node",
  plantCanary: canaryPlanter(RETURNING),
  configurationIn: configurationOf(SETTINGS, "mocha", /^(reporter[\w-]*|colors?|diff|slow|watch[\w-]+)$/),
  suggest: suggestIfDeclared("mocha", "mocha", /^test\/[^/]*\.[cm]?js$|^\.mocharc\./),

  async recognise(call, files) {
    const start = startOf(call.words, /^(_|ts-)?mocha$/);
    if (!start) return undefined;
    const args = withoutFlags(start.args, /^(-w|--watch)$/);
    const named = resolveModules(files, valuesOf(args, /^--(config|opts)$/));
    const usual = files.paths.filter((path) => /^(\.mocharc\.\w+|test\/mocha\.opts)$/.test(path));
    const settings = ["package.json", ...named, ...usual];
    const all = [...start.head.slice(1, -1), ...args, ...(await wordsInOpts(files, settings))];
    const stated = (keys: RegExp) => settingsNamed(files, settings, keys, "mocha");
    // The plug-in sees one process. Versions that cannot run in parallel may not know the flag.
    const parallel = programOf(call.words) === "ts-mocha" ? /^--parallel$/ : /^(-p|--parallel)$/;
    const serial = withoutFlags(args, parallel);
    const isParallel =
      serial.length < args.length ||
      (await textsOf(files, settings)).some(({ text }) => /\bparallel["']?\s*:/.test(text));
    const words = [
      ...start.head,
      ...["--require", assetPath("mocha-plugin.cjs")],
      ...serial,
      ...(isParallel ? ["--no-parallel"] : []),
    ];
    const loaded = [
      ...valuesOf(all, PRELOADS),
      ...valuesOf(all, /^--file$/),
      ...(await stated(/^(require|file|import)$/)),
    ];
    return {
      collects: testsNamedBy([...textsIn(flagsAndOperands(all, VALUED).operands), ...(await stated(/^spec$/))]),
      loads: [...named, ...resolveModules(files, loaded)],
      run: (session, selection, options) => runWithPlugin(session, call, words, { ...options, selection }),
    };
  },
};
