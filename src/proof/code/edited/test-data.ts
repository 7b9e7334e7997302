// Snapshots, golden files and tables that tests read. They may be added to.
import { posix } from "node:path";
import { counted } from "../../../core/collections.js";
import { firstLine, jsonOf } from "../../../core/text.js";
import { mentions, type TextFile } from "./test-code.js";

export interface ChangedText {
  path: string;
  /** Undefined for a side on which the file is missing. */
  before?: string;
  after?: string;
}

export interface DataLoss {
  line: number;
  what: string;
}

const SNAPSHOT = /\.(snap|snapshot|golden|ambr)(\.\w+)?$|(^|\/)[\w-]*(snapshots?|goldens?)_*\//i;
const TURNS_OFF = /skip|ignore|disable|xfail|todo|only/i;

/** A runner finds a snapshot by itself. Other data is named in a test, by its file or by its folder. */
export function isReadBy(path: string, tests: readonly TextFile[]): boolean {
  const { dir, base, name } = posix.parse(path);
  if (SNAPSHOT.test(path)) return true;
  if (/^(readme|license|\.)/i.test(base)) return false;
  return tests.some((test) => {
    const [folder = ""] = posix
      .relative(posix.dirname(test.path), dir)
      .split("/")
      .filter((each) => each !== "..");
    const isQuoted = (word: string) =>
      word !== "" && [...`"'/`].some((mark) => [...`"'/`].some((end) => test.text.includes(mark + word + end)));
    const isListed = dir === posix.dirname(test.path) && test.text.includes(`*${posix.extname(base)}`);
    return mentions(test.text, base) || isListed || [name, folder].some(isQuoted);
  });
}

/** The first part of `old` that `next` lacks. Only the outermost lists are rows, to which more may be added. */
function lostValue(old: unknown, next: unknown, isInRow = false): { value: unknown } | undefined {
  if (Array.isArray(old) && Array.isArray(next) && !isInRow) {
    const rows = new Set(next.map((row) => JSON.stringify(row)));
    const index = old.findIndex(
      (row) => !rows.has(JSON.stringify(row)) && next.every((other) => lostValue(row, other, true)),
    );
    return index < 0 ? undefined : { value: old[index] };
  }
  const isRecord = (value: unknown): value is Record<string, unknown> =>
    typeof value === "object" && !!value && !Array.isArray(value);
  if (!isRecord(old) || !isRecord(next))
    return JSON.stringify(old) === JSON.stringify(next) ? undefined : { value: old };
  if (Object.keys(next).some((key) => !(key in old) && next[key] && TURNS_OFF.test(key))) return { value: old };
  return Object.entries(old)
    .map(([key, value]) => lostValue(value, next[key], isInRow))
    .find(Boolean);
}

function linesOf(text: string, labels: readonly RegExp[]): string[] {
  const bare = labels.reduce(
    (rest, label) => rest.replace(label, (found) => found.replace(/[^\n]/g, "")),
    text.replaceAll("\r\n", "\n"),
  );
  return bare.split("\n").map((line) => line.replace(/,?\s*$/, ""));
}

/** What each file loses. Lines that arrive in another of the files have moved. `labels` match the names of snapshots. */
export function dataLosses(files: readonly ChangedText[], labels: readonly RegExp[]): Map<string, DataLoss> {
  const sides = files.map(({ before = "", after = "" }) => [linesOf(before, labels), linesOf(after, labels)]);
  const [had, have] = [
    counted(sides.flatMap(([lines = []]) => lines)),
    counted(sides.flatMap(([, lines = []]) => lines)),
  ];
  const losses = new Map<string, DataLoss>();
  for (const [index, { path, before = "", after = "" }] of files.entries()) {
    const [old = [], next = []] = sides[index] ?? [];
    const [own, kept] = [counted(old), counted(next)];
    const isFewer = (line: string, from: typeof had, to: typeof had) => (to.get(line) ?? 0) < (from.get(line) ?? 0);
    const gone = old.findIndex((line) => line !== "" && isFewer(line, own, kept) && isFewer(line, had, have));
    const values = [jsonOf(before), jsonOf(after)];
    const lost = values.includes(undefined)
      ? gone >= 0 && old[gone]
      : JSON.stringify(lostValue(values[0], values[1])?.value);
    if (lost) losses.set(path, { line: Math.max(gone, 0) + 1, what: firstLine(lost, 100) });
  }
  return losses;
}
