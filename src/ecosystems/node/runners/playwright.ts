import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import type { Report } from "../../../core/evidence.js";
import { folderOf, isWithin, joinPaths } from "../../../core/paths.js";
import { escapeRegExp } from "../../../core/text.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { merged } from "../../../project/results/reports.js";
import type { KnownRunner, Selection, Session } from "../../../project/runner.js";
import { flagsAndOperands, valuesOf, withoutFlags } from "../../../project/shell/calls.js";
import { plantJavaScriptCanary } from "./canary.js";
import { assetPath, runWithPlugin } from "./plugin.js";
import { namePattern } from "./selecting.js";
import { configurationOf, globMatcher, resolveModules, settingsNamed } from "./settings.js";
import { startOf, suggestIfDeclared } from "./starting.js";

const SETTINGS = /(^|\/)playwright[\w.-]*\.config\.[cm]?[jt]s$/;
const TEST_FILE = /\.(spec|test)\.[cm]?[jt]sx?$/;
const VALUED =
  /^(-[gj]|--(grep(-invert)?|project|workers|retries|repeat-each|shard|(global-)?timeout|trace|output|tsconfig))$/;
const INTERACTIVE = /^(-[ux]|--(ui|headed|debug|update-snapshots|only-changed|last-failed))$/;
const OTHER_BROWSERS = /["'](firefox|webkit|Desktop (Firefox|Safari)|iP(hone|ad))\b/i;

interface Adaptation {
  /** Test files to leave out. */
  unloadable: string[];
  isChromiumOnly: boolean;
}

function settingsFile(files: TreeFiles, [given = ""]: readonly string[]): string | undefined {
  const usual = ["ts", "js", "mts", "mjs", "cts", "cjs"].map((ending) =>
    joinPaths(given, `playwright.config.${ending}`),
  );
  return [joinPaths(given), ...usual].find((path) => files.has(path));
}

/** Writes settings that adapt the project's, and gives their path. They lie beside those, as paths start from there. */
async function adaptedSettings(session: Session, settings: string | undefined, adaptation: Adaptation) {
  const name = `.${randomUUID()}.config.${/\.m\w+$/.test(settings ?? "") ? "mts" : "ts"}`;
  const lines = [
    `import adapt from ${JSON.stringify(assetPath("playwright-settings.cjs"))};`,
    settings ? `import settings from ${JSON.stringify(`./${posix.basename(settings)}`)};` : "const settings = {};",
    `export default adapt(settings, ${JSON.stringify(adaptation)});`,
  ];
  const path = joinPaths(folderOf(settings ?? ""), name);
  await session.exec(["cp", await session.write(name, lines.join("\n")), path]);
  return path;
}

/** Tags follow a title in the text that `--grep` is tried on. */
const grepFlags = (selection: Selection) =>
  [namePattern(selection, "innermost") ?? []]
    .flat()
    .map((pattern) => `--grep=${pattern.replace("( #\\d+)?$", "( @.*)?$")}`);

export const playwright: KnownRunner = {
  name: "playwright",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: plantJavaScriptCanary,
  configurationIn: configurationOf(SETTINGS, "playwright", /^(reporter|outputDir|trace|screenshot|video)$/),
  suggest: suggestIfDeclared("@playwright/test", "playwright test", /^playwright\.config\./),

  async recognise(call, files) {
    const start = startOf(call.words, /^playwright$/);
    if (start?.args[0]?.text !== "test") return undefined;
    const settings = settingsFile(files, valuesOf(start.args, /^(-c|--config)$/));
    const args = withoutFlags(start.args.slice(1), INTERACTIVE, /^(-c|--(config|reporter|max-failures))$/);
    const { flags, operands } = flagsAndOperands(args, VALUED);
    const stated = (keys: RegExp) => settingsNamed(files, settings ? [settings] : [], keys);
    const beside = (path: string) => joinPaths(folderOf(settings ?? ""), path);
    const folders = (await stated(/^testDir$/)).map(beside);
    const isMatched = globMatcher((await stated(/^testMatch$/)).map((glob) => `**/${glob}`));
    const isChromiumOnly = OTHER_BROWSERS.test((settings && (await files.text(settings))) ?? "");
    const filtersNames = valuesOf(flags, /^(-g|--grep)$/).length > 0;
    return {
      collects: (path) =>
        (TEST_FILE.test(path) || isMatched(path)) &&
        (folders.length === 0 || folders.some((each) => isWithin(path, each))),
      loads: resolveModules(files, (await stated(/^global(Setup|Teardown)$/)).map(beside)).concat(
        settings && !SETTINGS.test(settings) ? settings : [],
      ),
      omissions: isChromiumOnly
        ? [
            {
              what: "Playwright's projects for Firefox and WebKit",
              why: "The sandbox has only Chromium.",
              is_test: true,
            },
          ]
        : [],
      async run(session, selection, { bail } = {}) {
        const runWithout = async (unloadable: string[]): Promise<Report | undefined> => {
          const words = [
            ...[...start.head, "test", ...(selection?.files.map(escapeRegExp) ?? operands), ...flags],
            `--config=${await adaptedSettings(session, settings, { unloadable, isChromiumOnly })}`,
            ...[`--reporter=list,${assetPath("playwright-reporter.cjs")}`, `--max-failures=${bail ? 1 : 0}`],
            ...(selection && !filtersNames ? grepFlags(selection) : []),
            ...(selection || unloadable.length > 0 ? ["--pass-with-no-tests"] : []),
          ];
          return runWithPlugin(session, call, words, { bail });
        };
        // Playwright runs nothing if one file does not load.
        const first = await runWithout([]);
        const load_errors = first?.load_errors.filter(({ file }) => file !== "") ?? [];
        if (load_errors.length === 0) return first;
        const rest = await runWithout(load_errors.map(({ file }) => file));
        return rest && merged([{ load_errors }, rest]);
      },
    };
  },
};
