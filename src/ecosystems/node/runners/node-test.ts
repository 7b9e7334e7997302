import type { Report } from "../../../core/evidence.js";
import { isWithin, joinPaths } from "../../../core/paths.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { textsOf } from "../../../git/tree-files.js";
import type { KnownRunner, Selection } from "../../../project/runner.js";
import {
  execCall,
  flagsAndOperands,
  freshOutput,
  programOf,
  textsIn,
  valuesOf,
  type Word,
  withoutFlags,
  wordOf,
} from "../../../project/shell/calls.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { plantJavaScriptCanary } from "./canary.js";
import { namePattern, readReport } from "./selecting.js";
import { CODE, commonConfiguration, globMatcher, resolveModules } from "./settings.js";

const TEST_FILE = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?[jt]s$/;
const IMPORTS_RUNNER = /["']node:test["']/;
const LOADS = /^(-r|--require|--import|--(experimental-)?loader|--test-global-setup|--env-file(-if-exists)?)$/;
const VALUED = new RegExp(
  `${LOADS.source}|^(-C|--conditions|--tsconfig|--disable-warning|--test-(reporter.*|\\w+-pattern|concurrency|timeout|shard|coverage-\\w+)|--(experimental-)?test-isolation)$`,
);
const REPLACED = /^--(test-reporter(-destination)?|(experimental-)?test-isolation)$/;
const BORP_VALUED =
  /^(-[rctipXP]|--(reporter|concurrency|timeout|ignore|pattern|coverage-\w+|post-compile|lines|branches|functions|statements))$/;

interface Command {
  program: Word;
  flags: Word[];
  operands: Word[];
  /** Run first, for tests in TypeScript. */
  compile?: string[];
}

/** borp is node:test with other defaults, and takes no reporter of ours. */
async function fromBorp(args: readonly Word[], files: TreeFiles): Promise<Command> {
  const given = [...textsIn(flagsAndOperands(args, BORP_VALUED).operands), ...valuesOf(args, /^(-p|--pattern)$/)];
  const has = (...flags: string[]) => textsIn(args).some((text) => flags.includes(text));
  const tsconfig = has("-T", "--no-typescript") ? undefined : await files.text("tsconfig.json");
  const outDir = /"outDir"\s*:\s*"([^"]+)"/.exec(tsconfig ?? "")?.[1];
  const compiles = tsconfig !== undefined && files.paths.some((path) => /\.test\.[cm]?ts$/.test(path));
  const compiled = `$(find ${wordOf(outDir ?? ".").raw} -name node_modules -prune -o -name '*.test.*js' -print)`;
  return {
    program: wordOf("node"),
    flags: [
      ...(has("--expose-gc") ? ["--expose-gc"] : []),
      ...valuesOf(args, /^(-c|--concurrency)$/).map((count) => `--test-concurrency=${count}`),
    ].map(wordOf),
    operands: compiles
      ? [{ text: compiled, raw: compiled }]
      : (given.length > 0 ? given : ["**/*.test.{js,mjs,cjs}"]).map(wordOf),
    compile: compiles ? ["tsc"] : undefined,
  };
}

async function commandOf(words: readonly Word[], files: TreeFiles): Promise<Command | undefined> {
  const [program, ...args] = words;
  if (programOf(words) === "borp") return fromBorp(args, files);
  if (!program || !/^(node|tsx)$/.test(programOf(words))) return undefined;
  const { flags, operands } = flagsAndOperands(args, VALUED);
  // A file that imports node:test runs its tests when it is simply started.
  const [script] = resolveModules(files, operands.length === 1 ? textsIn(operands) : []);
  const runsItself =
    script !== undefined &&
    IMPORTS_RUNNER.test((await files.text(script)) ?? "") &&
    !/\brun\(/.test((await files.text(script)) ?? "");
  if (!textsIn(flags).includes("--test") && !runsItself) return undefined;
  return {
    program,
    flags: withoutFlags(flags, /^--(test|watch|test-update-snapshots)$/, REPLACED),
    operands: runsItself && !textsIn(flags).includes("--test") ? [wordOf(script)] : operands,
  };
}

/** Node 20 takes folders and no globs, and later versions the reverse, so tracked files are listed for both. */
function expanded(operand: Word, files: TreeFiles): (Word | string)[] {
  const path = joinPaths(operand.text);
  if (files.has(path) || (operand.raw === operand.text && /[$`*?[]/.test(operand.raw))) return [operand];
  const matches = /[*?{]/.test(path)
    ? globMatcher([path])
    : (each: string) => isWithin(each, path) && /js$/.test(each) && TEST_FILE.test(each);
  const found = files.paths.filter((each) => matches(each) && !each.includes("node_modules/"));
  return found.length > 0 ? found : [operand];
}

/** Node measures only the files that were loaded, and compiled ones by their compiled lines. */
async function unrunOf(
  { unrun }: Report,
  cover: readonly string[] | undefined,
  files: TreeFiles,
): Promise<Report["unrun"]> {
  if (!unrun || !cover || Object.keys(unrun).some((path) => !path.startsWith("..") && !files.has(path)))
    return undefined;
  const sources = await textsOf(
    files,
    cover.filter((path) => /\.[cm]?js$/.test(path)),
  );
  return Object.fromEntries(
    sources.map(({ path, text }) => [path, unrun[path] ?? text.split("\n").map((_line, index) => index + 1)]),
  );
}

export const nodeTest: KnownRunner = {
  name: "node:test",
  ecosystem: "node",
  failureCodes: [1],
  plantCanary: plantJavaScriptCanary,
  configurationIn: async (path, text) =>
    /(^|\/)(\.borp\.ya?ml|node\.config\.json)$/.test(path) ? text : commonConfiguration(path, text),

  async suggest(files) {
    const candidates = await textsOf(files, files.paths.filter((path) => TEST_FILE.test(path)).slice(0, 20));
    const example = candidates.find(({ text }) => IMPORTS_RUNNER.test(text));
    return example && { line: "node --test", why: `${example.path} imports node:test` };
  },

  async recognise(call, files) {
    const command = await commandOf(call.words, files);
    if (!command) return undefined;
    const { program, flags, operands, compile } = command;
    const isNamed = globMatcher(textsIn(operands));
    const loadsTypeScript =
      program.text === "tsx" || textsIn(flags).some((text) => /tsx|ts-node|swc|strip-types|transform-types/.test(text));
    // Such a file may be run from where it is compiled to, and a helper is run only if the project's own command runs it.
    const canName = (file: string) =>
      (/js$/.test(file) || loadsTypeScript || isNamed(file)) &&
      (operands.length === 0 || isNamed(file) || /[._-]test\./.test(file));
    const narrowed = (selection: Selection) => {
      const pattern = valuesOf(flags, /^--test-name-pattern$/).length === 0 && namePattern(selection, "outermost");
      return [
        ...withoutFlags(flags, /coverage/, /^--test-coverage-/),
        ...(pattern ? [`--test-name-pattern=${pattern}`] : []),
        ...selection.files,
      ];
    };
    return {
      collects: (path) => TEST_FILE.test(path) || (CODE.test(path) && isNamed(path)),
      loads: resolveModules(files, valuesOf(flags, LOADS)),
      async run(session, selection, { cover } = {}) {
        const built = compile && (await session.exec(compile));
        if (built?.code) return { tests: [], load_errors: [{ file: "", message: built.output }], unfinished: [] };
        const events = freshOutput();
        const own = [
          ...(cover ? ["--experimental-test-coverage"] : []),
          ...["--test", `--import=${INSIDE.assets}/node/node-test-markers.mjs`],
          ...[`--test-reporter=${INSIDE.assets}/node/node-test-reporter.mjs`, "--test-reporter-destination=stderr"],
          ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
        ];
        const whole = [...flags, ...operands.flatMap((operand) => expanded(operand, session.files))];
        await execCall(
          session,
          call,
          [program, ...own, ...(selection?.files.every(canName) ? narrowed(selection) : whole)],
          { env: { REPOPILOT_EVENTS: events } },
        );
        const report = await readReport(session, events);
        return (
          report && { ...report, unrun: loadsTypeScript ? undefined : await unrunOf(report, cover, session.files) }
        );
      },
    };
  },
};
