import { posix } from "node:path";
import { unique } from "../../../core/collections.js";
import type { TestResult } from "../../../core/evidence.js";
import { joinPaths } from "../../../core/paths.js";
import { dig, entriesOf, readToml } from "../../../environments/manifests.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { byLine, merged, numbered } from "../../../project/results/reports.js";
import type { KnownRunner, Selection } from "../../../project/runner.js";
import {
  execCall,
  flagsAndOperands,
  lineOf,
  programOf,
  textsIn,
  valuesOf,
  type Word,
  withoutFlags,
  wordOf,
} from "../../../project/shell/calls.js";
import { type Cargo, compile } from "./compile.js";
import { featuresNeeded, uncompiledOf } from "./features.js";
import { Libtest } from "./libtest.js";
import { runPrograms } from "./programs.js";
import { graftRustTests, plantRustCanary } from "./sources.js";

const VALUED =
  /^(-[pFjZ]|--(package|exclude|features|test|bin|example|bench|profile|target|manifest-path|jobs|config))$/;
const TARGET = /^--(lib|bins?|tests?|examples?|bench(es)?|all-targets)\b/;
const DOC = "(doc)";

const isTestFile = (path: string) => /(^|\/)tests\/.*\.rs$|(^|\/)(tests|\w+_tests?)\.rs$/.test(path);

async function cargoConfiguration(path: string, text: string): Promise<string> {
  if (/(^|\/)(\.cargo\/config(\.toml)?|rust-toolchain(\.toml)?)$/.test(path)) return text.replace(/^\s*#.*\n/gm, "");
  if (posix.basename(path) !== "Cargo.toml") return "";
  const manifest = readToml(text);
  const picked = (table: unknown, keys: RegExp) => entriesOf(table).filter(([key]) => keys.test(key));
  const parts = [
    ...picked(dig(manifest, "package"), /^autotests$/),
    ...["lib", "bin"]
      .flatMap((kind) => [dig(manifest, kind)].flat())
      .flatMap((each) => picked(each, /^(test|doctest|harness)$/)),
    ...entriesOf(dig(manifest, "test")).filter(
      ([, each]) => picked(each, /^(test|harness|required-features|path)$/).length > 0,
    ),
    ...["dev", "test"].flatMap((name) =>
      picked(dig(manifest, "profile", name), /^(debug-assertions|overflow-checks|panic)$/),
    ),
  ];
  return parts.length > 0 ? JSON.stringify(parts) : "";
}

/** The targets that hold the selected files, where their paths tell. Otherwise none, which builds them all. */
async function targetsOf({ files: paths }: Selection, files: TreeFiles): Promise<string[]> {
  if (/^\[(\[test\]|\[bin\]|workspace|lib)\]/m.test((await files.text("Cargo.toml")) ?? "")) return [];
  const isOnlyLibrary = files.has("src/lib.rs") && !files.paths.some((path) => /^src\/(main\.rs|bin\/)/.test(path));
  const targets = paths.map((path) => {
    const name = /^tests\/([^/]+)\.rs$/.exec(path)?.[1];
    return name ? `--test=${name}` : isOnlyLibrary && path.startsWith("src/") ? "--lib" : "";
  });
  return targets.includes("") ? [] : unique(targets);
}

/** nextest has flags of its own, and its `--profile` is not Cargo's. */
function fromNextest(args: readonly Word[]): Word[] {
  const own = withoutFlags(
    args,
    /^--(fail-fast|hide-progress-bar|no-input-handler|no-output-indent|cargo-(quiet|verbose)|ignore-default-filter)$/,
    /^(-[PEj]|--(profile|cargo-profile|config-file|tool-config-file|retries|test-threads|build-jobs|max-fail|partition|filterset|filter-expr|run-ignored|no-tests|(failure|success)-output|(final-)?status-level))$/,
  );
  return [...valuesOf(args, /^--cargo-profile$/).map((name) => wordOf(`--profile=${name}`)), ...own];
}

/** Each runs in a process of its own. Its line number is left out of its ID, since any edit above would change it. */
async function runDocTests(cargo: Cargo, filters: readonly string[]): Promise<TestResult[] | undefined> {
  const output = new Libtest();
  const exit = await cargo(
    ["test", "--doc", "--no-fail-fast", "--", ...filters],
    byLine((line) => output.add(line)),
  );
  if (/no library targets found/.test(exit.output)) return [];
  const results = output.settled(exit.code)?.map(({ name, outcome, message }) => {
    const [, path = "", item = "", line] = /^(.+?) - (.*?) ?\(line (\d+)\)$/.exec(name) ?? [];
    const file = joinPaths(path);
    return { line: Number(line), test: { id: `${file}::${`${item} ${DOC}`.trim()}`, file, outcome, message } };
  });
  return results && numbered(results.sort((a, b) => a.line - b.line).map(({ test }) => test));
}

export const cargoTest: KnownRunner = {
  name: "cargo test",
  ecosystem: "rust",
  configurationIn: cargoConfiguration,
  graft: graftRustTests,
  plantCanary: plantRustCanary,

  async suggest(files) {
    const manifest = await files.text("Cargo.toml");
    if (manifest === undefined) return undefined;
    return {
      line: dig(readToml(manifest), "workspace") ? "cargo test --workspace" : "cargo test",
      why: "Cargo.toml is there",
    };
  },

  adopt({ words }, files) {
    const features = valuesOf(words, /^(-F|--features)$/)
      .filter(Boolean)
      .map((list) => `--features=${list}`);
    const isWorkspace = files.paths.some((path) => path.endsWith("/Cargo.toml"));
    const all = textsIn(words).filter((word) => word === "--all-features");
    return ["cargo", "test", ...(isWorkspace ? ["--workspace"] : []), ...all, ...features].map(wordOf);
  },

  async recognise(call, files) {
    const words = call.words.filter(({ text }, index) => index !== 1 || !text.startsWith("+"));
    const head = /^cargo (test|t|nextest run)( |$)/.exec([programOf(words), ...textsIn(words.slice(1))].join(" "))?.[1];
    if (!head) return undefined;
    const rest = words.slice(1 + head.split(" ").length);
    const args = withoutFlags(
      head === "nextest run" ? fromNextest(rest) : rest,
      /^(--(no-fail-fast|no-?capture|show-output|verbose|quiet|locked|frozen)|-q|-v+)$/,
      /^--(color|format|message-format)$/,
    );
    const at = textsIn(args).includes("--") ? textsIn(args).indexOf("--") : args.length;
    const { flags: given, operands } = flagsAndOperands(args.slice(0, at), VALUED);
    const flags = withoutFlags(given, /^--doc$/);
    const harnessArgs = textsIn([...operands, ...args.slice(at + 1)]);
    const [picksTargets, isDocOnly] = [textsIn(flags).some((flag) => TARGET.test(flag)), flags.length < given.length];
    return {
      collects: isTestFile,
      warm: `{ ${lineOf(call, ["cargo", "test", ...flags, "--no-run"])}; } || true`,
      async widenedFor(changes) {
        const features = await featuresNeeded(files, flags, changes);
        return features.length > 0
          ? [...["cargo", "test", `--features=${features.join(",")}`].map(wordOf), ...args]
          : undefined;
      },
      async run(session, selection, { changed = [] } = {}) {
        const cargo: Cargo = ([command = "", ...rest], onStdout) =>
          execCall(session, call, ["cargo", command, ...flags, ...rest], { onStdout });
        const wantsDocs =
          !selection || (selection.ids?.some((id) => id.includes(DOC)) ?? !selection.files.every(isTestFile));
        const targets = selection && !picksTargets ? await targetsOf(selection, session.files) : [];
        const { programs, load_errors, hasDocTests } = await compile(session, cargo, targets, picksTargets);
        const tests = isDocOnly ? [] : await runPrograms(session, call, programs, harnessArgs, selection);
        const docs =
          hasDocTests && wantsDocs && !picksTargets
            ? await runDocTests(
                cargo,
                selection?.files.every((file) => !/\s/.test(file)) ? selection.files : harnessArgs,
              )
            : [];
        const sources = changed.filter((path) => path.endsWith(".rs"));
        const uncompiled = load_errors.some(({ file }) => file === "") ? sources : await uncompiledOf(session, sources);
        return tests && docs && merged([{ tests, load_errors, uncompiled }, { tests: docs }]);
      },
    };
  },
};
