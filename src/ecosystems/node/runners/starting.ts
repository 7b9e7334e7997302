// How a project starts a runner, and which files it hands over.
import { folderOf, isWithin, joinPaths } from "../../../core/paths.js";
import { type TreeFiles, textsOf } from "../../../git/tree-files.js";
import type { KnownRunner } from "../../../project/runner.js";
import { flagsAndOperands, programOf, type Word } from "../../../project/shell/calls.js";
import { declaredIn, readPackageJson } from "../managers/package-json.js";
import { CODE, globMatcher, resolveModules } from "./settings.js";

/** Flags of Node's that load a module first. */
export const PRELOADS = /^(-r|--require|--import|--(experimental-)?loader)$/;
const INTERPRETER = /^(node|tsx|tsm|ts-node(-\w+)?|babel-node|esno|esr|swc-node|sucrase-node)$/;
const INTERPRETER_VALUED = new RegExp(
  `${PRELOADS.source}|^(-[CPOx]|--(conditions|project|tsconfig|extensions|presets))$`,
);
const USUAL_TEST = /^(tests?|specs?)(\/|\.\w+$)|(^|\/)__tests__\/|[._-](test|spec)\.\w+$/;
const SUPPORT = /(^|\/)(_*(fixtures?|helpers?|support)_*|node_modules)\/|\.d\.[cm]?ts$/;

/** The file that Node, or a stand-in that compiles as it loads, is asked to run. */
function scriptOf(words: readonly Word[]): Word | undefined {
  if (!INTERPRETER.test(programOf(words))) return undefined;
  return flagsAndOperands(words.slice(1), INTERPRETER_VALUED).operands[0];
}

/** For a program whose file is not named after it, such as node_modules/uvu/bin.js. */
const packageOf = ({ text }: Word) => /node_modules\/([\w-]+)\/(\w+\/)*(bin|cli|run)\.[cm]?js$/.exec(text)?.[1];

/** The words that start a runner, and its arguments. */
export interface Start {
  head: Word[];
  args: Word[];
}

/** Splits a call into the words that start a runner and its arguments. `program` matches the name of its file. */
export function startOf(words: readonly Word[], program: RegExp): Start | undefined {
  const script = scriptOf(words);
  const isScript = script && /(^|\/)(node_modules|bin)\//.test(script.text);
  const word = isScript ? script : words[0];
  if (!word || !program.test(packageOf(word) ?? programOf([word]).replace(/\.[cm]?js$/, ""))) return undefined;
  const length = words.indexOf(word) + 1;
  return { head: words.slice(0, length), args: words.slice(length) };
}

/** For `node test.js`, where that file imports the runner, or is an index of files beside it that do. */
export async function testScriptOf(
  words: readonly Word[],
  files: TreeFiles,
  runner: string,
): Promise<Start | undefined> {
  const script = scriptOf(words);
  const [path] = resolveModules(files, script ? [script.text] : []);
  if (!script || !path || !isUsualTest(path)) return undefined;
  const text = (await files.text(path)) ?? "";
  // Tests in other processes would go unseen.
  if (/child_process|execa/.test(text) && !/\btest\(/.test(text)) return undefined;
  const listed = [...text.matchAll(/(?:require\(|import )["'](\.\/[^"']+)/g)].map(([, name = ""]) =>
    joinPaths(folderOf(path), name),
  );
  const texts = await textsOf(files, [path, ...resolveModules(files, listed)]);
  if (!texts.some((each) => new RegExp(`(require\\(|from )["']${runner}["']`).test(each.text))) return undefined;
  return { head: words.slice(0, words.indexOf(script)), args: words.slice(words.indexOf(script)) };
}

/** By convention. This also finds the sources of tests that run compiled. */
export function isUsualTest(path: string): boolean {
  return CODE.test(path) && USUAL_TEST.test(path) && !SUPPORT.test(path);
}

/** Tells the usual test files, and those that `specs` name: files, globs, or folders of nothing but tests. */
export function testsNamedBy(specs: readonly string[]): (path: string) => boolean {
  const isMatched = globMatcher(specs);
  const folders = specs.map((spec) => joinPaths(spec)).filter((spec) => /test|spec/i.test(spec));
  const isInFolder = (path: string) => !SUPPORT.test(path) && folders.some((folder) => isWithin(path, folder));
  return (path) => isUsualTest(path) || (CODE.test(path) && (isMatched(path) || isInFolder(path)));
}

/** For a project with no test script that depends on the runner. */
export function suggestIfDeclared(name: string, line: string, testFile: RegExp): KnownRunner["suggest"] {
  return async (files: TreeFiles) =>
    name in declaredIn(readPackageJson(await files.text("package.json"))) &&
    files.paths.some((path) => testFile.test(path))
      ? { line, why: "package.json depends on it" }
      : undefined;
}
