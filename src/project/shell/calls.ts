// The simple commands of a shell line. Each word keeps its spelling, so that the shell still expands what it would have.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { quoted } from "../../core/shell.js";
import { type Exit, INSIDE } from "../../sandbox/sandbox.js";
import type { Session } from "../runner.js";

export interface Word {
  /** Without its quotes. */
  text: string;
  raw: string;
}

export interface Call {
  folder: string;
  /** NAME=value words. */
  variables: Word[];
  /** A program that prepares the variables and starts the rest, such as `dotenv --`. */
  launcher: Word[];
  words: Word[];
  /** The command as written, with its redirections. */
  line: string;
  /** The package scripts that led here, outermost first. */
  scripts: string[];
}

const PIECE = /'[^']*'|"(?:\\.|[^"\\])*"|\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|\\.|[^\s;&|()<>'"`\\]/.source;
const TOKEN = new RegExp(`(#.*)|(\\d?(?:>>?|<)&?[ \\t]*(?:${PIECE})+)|(&&|\\|\\||[;&|()\\n])|((?:${PIECE})+)`, "g");

export function wordOf(text: string): Word {
  return { text, raw: quoted(text) };
}

function unquoted(raw: string): string {
  return raw.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g,
    (_all, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["\\$`])/g, "$1"),
  );
}

/** Brackets come as commands of their own. What follows `|` or `||` counts only in the `line` of the command before. */
export function commandsIn(line: string): Pick<Call, "words" | "line">[] {
  const commands: { words: Word[]; parts: string[] }[] = [];
  let [isBetween, isTail] = [true, false];
  for (const [raw, comment, , operator, word] of line.replace(/\\\r?\n/g, " ").matchAll(TOKEN)) {
    if (comment) continue;
    if (operator === "(" || operator === ")") commands.push({ words: [{ text: raw, raw }], parts: [raw] });
    if (operator && !operator.startsWith("|")) {
      [isBetween, isTail] = [true, false];
      continue;
    }
    if (isBetween) commands.push({ words: [], parts: [] });
    isBetween = false;
    isTail ||= operator !== undefined;
    commands.at(-1)?.parts.push(raw);
    if (word && !isTail) commands.at(-1)?.words.push({ text: unquoted(word), raw });
  }
  return commands.filter(({ words }) => words.length > 0).map(({ words, parts }) => ({ words, line: parts.join(" ") }));
}

export function textsIn(words: readonly Word[]): string[] {
  return words.map(({ text }) => text);
}

export function programOf(words: readonly Word[]): string {
  return posix.basename(words[0]?.text ?? "");
}

function takesValue(word: Word | undefined, valued: RegExp | undefined): boolean {
  return word !== undefined && !word.text.includes("=") && valued?.test(word.text) === true;
}

/** Drops the flags that match `flags`, and those that match `valued` along with their values. */
export function withoutFlags(words: readonly Word[], flags: RegExp, valued?: RegExp): Word[] {
  const nameOf = (word?: Word) => word?.text.split("=")[0] ?? "";
  return words.filter((word, index) => {
    const isValue = takesValue(words[index - 1], valued) && !word.text.startsWith("-");
    return !isValue && !flags.test(nameOf(word)) && !valued?.test(nameOf(word));
  });
}

/** The values given to a flag, as `--flag value` or `--flag=value`. */
export function valuesOf(words: readonly Word[], flag: RegExp): string[] {
  return words.flatMap(({ text }, index) => {
    const [name = "", ...value] = text.split("=");
    return flag.test(name) ? [value.length > 0 ? value.join("=") : (words[index + 1]?.text ?? "")] : [];
  });
}

/** Splits arguments, given which flags take their value as the next word. */
export function flagsAndOperands(words: readonly Word[], valued: RegExp): { flags: Word[]; operands: Word[] } {
  const isFlag = (word: Word, index: number) => word.text.startsWith("-") || takesValue(words[index - 1], valued);
  return { flags: words.filter(isFlag), operands: words.filter((word, index) => !isFlag(word, index)) };
}

const asWords = (words: readonly (Word | string)[]) =>
  words.map((word) => (typeof word === "string" ? wordOf(word) : word));

/** These words as a shell line, with the call's variables. */
export function lineOf({ variables, launcher }: Call, words: readonly (Word | string)[]): string {
  const exports = variables.map(({ raw }) => `export ${raw}; `);
  return exports.join("") + [...launcher, ...asWords(words)].map(({ raw }) => raw).join(" ");
}

/** Runs these words in place of the call's own. */
export function execCall(
  session: Session,
  call: Call,
  words: readonly (Word | string)[],
  options: Parameters<Session["exec"]>[1] = {},
): Promise<Exit> {
  const all = [...call.launcher, ...asWords(words)];
  const needsShell = [...call.variables, ...all].some(({ raw }) => /[$`*?[~]/.test(raw.replace(/^'[^']*'$/, "")));
  if (needsShell) return session.exec(["sh", "-c", lineOf(call, words)], options);
  const env = Object.fromEntries(call.variables.map(({ text }) => text.split(/=(.*)/s, 2)));
  return session.exec(textsIn(all), { ...options, env: { ...env, ...options.env } });
}

/** A path in the output folder that no other command of the session uses. */
export function freshOutput(): string {
  return `${INSIDE.output}/${randomUUID()}`;
}
