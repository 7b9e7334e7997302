import { joinPaths } from "../../../core/paths.js";
import type { KnownRunner } from "../../../project/runner.js";
import { textsIn, valuesOf, withoutFlags } from "../../../project/shell/calls.js";
import { canaryPlanter, RETURNING } from "./canary.js";
import { assetPath, runWithPlugin } from "./plugin.js";
import { configurationOf, globMatcher, resolveModules, settingsNamed } from "./settings.js";
import { PRELOADS, startOf, suggestIfDeclared, testsNamedBy } from "./starting.js";

const SETTINGS = /(^|\/)\.?jasmine[\w.-]*\.json$|(^|\/)spec\/support\/jasmine\.[cm]?js$/;

export const jasmine: KnownRunner = {
  name: "jasmine",
  ecosystem: "node",
  failureCodes: [1, 3],
  plantCanary: canaryPlanter({ ...RETURNING, mock: "jasmine.createSpy()" }),
  configurationIn: configurationOf(SETTINGS, "jasmine", /^(reporters|alwaysListPendingSpecs|verboseDeprecations)$/),
  suggest: suggestIfDeclared("jasmine", "jasmine", /^spec\/support\/jasmine\./),

  async recognise(call, files) {
    const start = startOf(call.words, /^jasmine(-ts)?$/);
    if (!start || /^(init|examples|enumerate|help|version)$/.test(start.args[0]?.text ?? "")) return undefined;
    const args = withoutFlags(start.args, /^--(parallel|fail-fast)$/);
    const named = resolveModules(files, valuesOf([...call.variables, ...args], /^(--config|JASMINE_CONFIG_PATH)$/));
    const settings = named.length > 0 ? named : files.paths.filter((path) => /^spec\/support\/jasmine\./.test(path));
    const [folder = ""] = await settingsNamed(files, settings, /^spec_dir$/);
    const globs = async (key: RegExp) =>
      (await settingsNamed(files, settings, key)).flatMap((glob) =>
        glob.startsWith("!") ? [] : joinPaths(folder, glob),
      );
    const operands = textsIn(args).filter((text) => !/^-|=/.test(text));
    const required = [...valuesOf(call.words, PRELOADS), ...(await settingsNamed(files, settings, /^requires$/))];
    const isHelper = globMatcher([...(await globs(/^helpers$/)), ...valuesOf(args, /^--helper$/)]);
    const isSpec = testsNamedBy([...operands, ...(await globs(/^spec_files$/))]);
    const words = [...start.head, `--require=${assetPath("jasmine-plugin.cjs")}`, ...args];
    return {
      collects: (path) => isSpec(path) && !isHelper(path),
      loads: [...named, ...resolveModules(files, required), ...files.paths.filter((path) => isHelper(path))],
      run: (session, selection, options) => runWithPlugin(session, call, words, { ...options, selection }),
    };
  },
};
