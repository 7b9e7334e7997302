// Reads the tests of both sides of a patch, with the helpers and tables that they share between files.
import { posix } from "node:path";
import { groupBy } from "../../../core/collections.js";
import { escapeRegExp } from "../../../core/text.js";
import { syntaxOf } from "../../../ecosystems/ecosystems.js";
import * as t from "../../../syntax/terms.js";
import { readCode } from "../read-code.js";
import type { StaticTest } from "./assertions.js";
import { Evaluator } from "./evaluate.js";
import { Scope } from "./scope.js";
import { keyOf } from "./values.js";

export interface TextFile {
  path: string;
  text: string;
}

export interface Module extends TextFile {
  code: t.Term;
}

export async function moduleOf({ path, text }: TextFile, isSource = false): Promise<Module> {
  const plain = text.replaceAll("\r\n", "\n");
  const code = plain && (await readCode(path, plain, (root, { tests }) => tests?.translate(root, isSource)));
  return { path, text, code: code || t.NOTHING };
}

export function mentions(text: string, word: string): boolean {
  return text.includes(word) && new RegExp(`(?<!\\w)${escapeRegExp(word)}(?!\\w)`).test(text);
}

function moduleNameOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return name === syntaxOf(path)?.tests?.folderModule ? posix.basename(dir) : name;
}

/** Whether `user` can use what the file at `path` defines. */
export function canUse(user: TextFile, path: string): boolean {
  const syntax = syntaxOf(path);
  if (user.path === path || syntaxOf(user.path) !== syntax) return false;
  return syntax?.tests?.isSharedWith?.(path, user.path) || mentions(user.text, moduleNameOf(path));
}

function definitionsIn(code: t.Term): [name: string, definition: t.Term][] {
  if (code.op === "steps") return code.args.flatMap(definitionsIn);
  if (code.op === "bind") return t.arg(code, 0).op === "name" ? [[t.arg(code, 0).value, code]] : [];
  return code.op === "define" || code.op === "register" ? [[code.value, code]] : [];
}

/** The names that a file defines and that stand for something else with the patch. */
export function changedNames(before: Module, after: Module): string[] {
  const kept = new Set(definitionsIn(after.code).map(([, definition]) => keyOf(definition)));
  const definitions = definitionsIn(before.code).filter(([name]) => name !== "");
  const names = new Set(definitions.filter(([, definition]) => !kept.has(keyOf(definition))).map(([name]) => name));
  const uses = definitions.flatMap(([user, code]) =>
    [...t.partsOf(code)].filter(({ op }) => op === "name").map(({ value }) => ({ user, used: value })),
  );
  const usesOf = groupBy(uses, ({ used }) => used);
  for (const name of names) for (const { user } of usesOf.get(name) ?? []) names.add(user);
  return [...names].map((name) => name.replace(/\W+$/, ""));
}

export function testsOf(modules: readonly Module[]): StaticTest[] {
  const evaluator = new Evaluator();
  const scopes = new Map<Module, Scope>();
  const scopeOf = (module: Module): Scope => {
    const loaded = scopes.get(module);
    if (loaded) return loaded;
    const usable = modules.filter(({ path }) => canUse(module, path));
    const scope = new Scope({
      get(dotted) {
        const [name = "", owner] = dotted.split(".").reverse();
        const owners = owner ? usable.filter(({ path }) => moduleNameOf(path) === owner) : usable;
        return owners.map((each) => scopeOf(each).own.get(name)).find(Boolean);
      },
    });
    scopes.set(module, scope);
    evaluator.load(module.path, module.code, scope);
    return scope;
  };
  for (const module of modules) scopeOf(module);
  return evaluator.finish();
}
