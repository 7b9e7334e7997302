// The simple commands of a shell line. Each word keeps its spelling, so that the shell still expands what it would have.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { quoted } from "../../core/shell.js";
import { type Exit, INSIDE } from "../../sandbox/sandbox.js";
import type { Session } from "../session.js";

export interface Word {
  /** Without its quotes. */
  text: string;
  raw: string;
}

/** What a command inherits from those that led to it. */
export interface Place {
  folder: string;
  /** NAME=value words. */
  variables: Word[];
  /** A program that prepares the variables and starts the rest, such as `dotenv --`. */
  launcher: Word[];
  /** The names of the scripts or tasks that led here, outermost first. */
  scripts: string[];
  /** The files that were read on the way and count whole as configuration, from the same root as `folder`. */
  reads: string[];
}

export interface Call extends Place {
  /** Empty for shell code that can only be run as written. */
  words: Word[];
  /** The command as written, with its redirections and what follows `|` or `||`. */
  line: string;
  /** Its output goes to a file or to a program that may judge it, so its words alone do less than its line. */
  feedsOutput?: boolean;
  /** The wrapper around it that would also fail on low coverage. */
  coverageGate?: string;
}

export const startIn = (folder: string): Place => ({ folder, variables: [], launcher: [], scripts: [], reads: [] });

export function wordOf(text: string): Word {
  return { text, raw: quoted(text) };
}

export function textsIn(words: readonly Word[]): string[] {
  return words.map(({ text }) => text);
}

export function programOf(words: readonly Word[]): string {
  return posix.basename(words[0]?.text ?? "");
}

/** The program's name and its arguments, for patterns to be tried on. */
export function summaryOf(words: readonly Word[]): string {
  return [programOf(words), ...textsIn(words.slice(1))].join(" ");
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
  const expands = all.some(({ raw }) => /[$`*?[~]/.test(raw.replace(/^'[^']*'$/, "")));
  return session.exec(expands || call.variables.length > 0 ? ["sh", "-c", lineOf(call, words)] : textsIn(all), options);
}

/** A path in the output folder that no other command of the session uses. */
export function freshOutput(): string {
  return `${INSIDE.output}/${randomUUID()}`;
}
