// Which executable lines no test ran, from each tool's own report.
import type { Report } from "../../core/evidence.js";

type Unrun = NonNullable<Report["unrun"]>;

/** Counts runs by file and line. A line ran if any count for it says so. */
class Tally {
  private readonly files = new Map<string, Map<number, boolean>>();

  add(file: string, line: number, count: number): void {
    const lines = this.files.get(file) ?? new Map<number, boolean>();
    this.files.set(file, lines.set(line, lines.get(line) === true || count > 0));
  }

  unrun(): Unrun {
    const unrunIn = (lines: Map<number, boolean>) =>
      [...lines].flatMap(([line, ran]) => (ran ? [] : [line])).sort((a, b) => a - b);
    return Object.fromEntries([...this.files].map(([file, lines]) => [file, unrunIn(lines)]));
  }
}

export function unrunInLcov(text: string): Unrun {
  const tally = new Tally();
  let file = "";
  for (const [, path, line, count] of text.matchAll(/^(?:SF:(.*)|DA:(\d+),(\d+))/gm)) {
    if (path) file = path;
    else tally.add(file, Number(line), Number(count));
  }
  return tally.unrun();
}

/** Go names a file by its module's path, and counts blocks. */
export function unrunInGoProfile(text: string, module: string): Unrun {
  const tally = new Tally();
  for (const [, path = "", first, last, count] of text.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ [1-9]\d* (\d+)$/gm)) {
    for (let line = Number(first); line <= Number(last); line++)
      tally.add(path.slice(module.length + 1), line, Number(count));
  }
  return tally.unrun();
}

/** A line is unrun if it is in every run that measured its file. */
export function unrunInAll(runs: readonly Unrun[]): Unrun {
  const result = new Map<string, number[]>();
  for (const [file, lines] of runs.flatMap((run) => Object.entries(run))) {
    const unrun = new Set(lines);
    result.set(file, result.get(file)?.filter((line) => unrun.has(line)) ?? lines);
  }
  return Object.fromEntries(result);
}
