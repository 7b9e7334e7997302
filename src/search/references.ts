// Finds the files, modules, frames and tests that a text points at.
import type { CodeIndex } from "./code-index.js";
import { endsOf } from "./import-graph.js";
import type { IndexedFile } from "./indexed-file.js";
import { spellingsIn } from "./terms.js";

const PATH = String.raw`(?<![\w./\\@+-])[\w./\\@+-]{1,300}\.\w{1,5}`;
/** Python's `File "a.py", line 3`, .NET's `a.cs:line 3`, PHP's `a.php(3)`, and everyone else's `a.js:3`. */
const FRAME = new RegExp(String.raw`(${PATH})(?:", line |:line |:|\()(\d{1,7})`, "g");

/** The files that share the longest end with a path, which may be from another machine. */
export function filesCalled(index: CodeIndex, path: string): IndexedFile[] {
  const table = index.byPathEnd();
  const ends = endsOf(path.replaceAll("\\", "/").replace(/^\.?\//, ""));
  return ends.map((end) => table.get(`/${end}`) ?? table.get(end)).find(Boolean) ?? [];
}

export function pathsIn(text: string): string[] {
  return [...new Set(text.match(new RegExp(String.raw`${PATH}\b`, "g")))];
}

/** The modules named as `a.b`, `a::b` or `a/b`: for each such name, its longest part that is one. */
export function modulesIn(index: CodeIndex, text: string): IndexedFile[][] {
  return [...new Set(text.match(/\b\w+(?:(?:\.|::|\/)\w+){1,8}/g))].map((name) => {
    const parts = name.split(/\.|::|\//);
    const starts = parts.map((_, cut) => parts.slice(0, parts.length - cut).join("/"));
    const readings = starts.flatMap(endsOf).filter((reading) => reading.includes("/"));
    return readings.map((reading) => index.byModuleEnd().get(reading)).find(Boolean) ?? [];
  });
}

export interface Frame {
  file: IndexedFile;
  line: number;
}

/** The frames that lie in this repository, the innermost first. */
export function framesIn(index: CodeIndex, text: string): Frame[] {
  const frames = [...text.matchAll(FRAME)].flatMap(([, path = "", line]) => {
    const [file, another] = filesCalled(index, path);
    return file && !another ? [{ file, line: Number(line) }] : [];
  });
  const ordered = frames[0]?.file.path.endsWith(".py") ? frames.reverse() : frames;
  return [...new Map(ordered.map((frame) => [`${frame.file.id}:${frame.line}`, frame])).values()];
}

/** Tests named by an ID such as `tests/test_cart.py::test_total`. */
export function testsNamedIn(index: CodeIndex, text: string): { file: IndexedFile; name?: string }[] {
  return [...text.matchAll(new RegExp(`(${PATH})::(.{1,300})`, "g"))].flatMap(([, path = "", title = ""]) => {
    const [file] = filesCalled(index, path);
    return file ? [{ file, name: spellingsIn(title.replace(/\[.*/, "")).at(-1) }] : [];
  });
}
