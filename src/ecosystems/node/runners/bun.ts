import { isNamed } from "../../../core/paths.js";
import { dig, readToml, stringsOf } from "../../../environments/manifests.js";
import { textsOf } from "../../../git/tree-files.js";
import type { KnownRunner } from "../../../project/runner.js";
import {
  execCall,
  flagsAndOperands,
  freshOutput,
  programOf,
  valuesOf,
  withoutFlags,
} from "../../../project/shell/calls.js";
import { bunReport } from "./bun-report.js";
import { plantJavaScriptCanary } from "./canary.js";
import { namePattern } from "./selecting.js";
import { commonConfiguration, resolveModules } from "./settings.js";

const TEST_FILE = /[._](test|spec)\.[cm]?[jt]sx?$/;
const VALUED =
  /^(-[trc]|--(timeout|preload|config|env-file|conditions|tsconfig-override|rerun-each|retry|seed|test-name-pattern|max-concurrency|path-ignore-patterns|coverage-\w+))$/;
const REPLACED = /^(-u|--(watch|update-snapshots|bail|dots|only-failures))$/;

function settingsIn(text: string): string {
  const { install: _install, ...rest } = Object(readToml(text));
  const settings = JSON.stringify(rest, (key, value) =>
    /^(coverage(Dir|Reporter)|reporter)$/.test(key) ? undefined : value,
  );
  return settings === "{}" ? "" : settings;
}

export const bunTest: KnownRunner = {
  name: "bun test",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: plantJavaScriptCanary,
  configurationIn: async (path, text) =>
    isNamed(path, "bunfig.toml") ? settingsIn(text) : commonConfiguration(path, text),

  async suggest(files) {
    const candidates = await textsOf(files, files.paths.filter((path) => TEST_FILE.test(path)).slice(0, 20));
    const example = candidates.find(({ text }) => /["']bun:test["']/.test(text));
    return example && { line: "bun test", why: `${example.path} imports bun:test` };
  },

  async recognise(call, files) {
    if (programOf(call.words) !== "bun") return undefined;
    const args = withoutFlags(call.words.slice(1), REPLACED, /^--reporter(-outfile)?$/);
    const { flags, operands } = flagsAndOperands(args, VALUED);
    const [command, ...filters] = operands;
    if (command?.text !== "test") return undefined;
    const named = resolveModules(files, valuesOf(flags, /^(-c|--config)$/));
    const settings = readToml(await files.text(named[0] ?? "bunfig.toml"));
    const preloads = [dig(settings, "preload"), dig(settings, "test", "preload")].flatMap(stringsOf);
    const filtersNames = valuesOf(flags, /^(-t|--test-name-pattern)$/).length > 0;
    return {
      collects: (path) => TEST_FILE.test(path),
      loads: [...named, ...resolveModules(files, [...preloads, ...valuesOf(flags, /^(-r|--preload|--env-file)$/)])],
      async run(session, selection) {
        const report = freshOutput();
        const pattern = selection && !filtersNames && namePattern(selection, "innermost");
        const { output } = await execCall(session, call, [
          ...["bun", "test", ...flags, "--reporter=junit", `--reporter-outfile=${report}`],
          ...(pattern ? [`--test-name-pattern=${pattern}`] : []),
          ...(selection ? selection.files.map((file) => `./${file}`) : filters),
        ]);
        return bunReport(await session.read(report), output);
      },
    };
  },
};
