// Resolves imports by the ends of paths, which needs no build settings and holds for every language here.
import { posix } from "node:path";
import { unique } from "../core/collections.js";
import { tidyPath } from "../core/paths.js";
import type { IndexedFile, ParsedFile } from "./indexed-file.js";

const FOLDER_MODULE = /(^|\/)(__init__|index|mod)$/;
const CODE_EXTENSION = /\.([cm]?[jt]sx?|pyi?|rs|java|cs|rb|php)$/;

/** The name by which a file is imported. In Go that is its folder's. */
export function moduleOf(path: string): string {
  return path.endsWith(".go") ? posix.dirname(path) : path.replace(CODE_EXTENSION, "").replace(FOLDER_MODULE, "");
}

/** `a/b/c`, `b/c`, `c`. */
export function endsOf(path: string): string[] {
  return path.split("/").map((_, at, parts) => parts.slice(at).join("/"));
}

/** The modules that an import may mean, likeliest first. */
function readingsOf(name: string, from: string): string[] {
  // A Go import starts with the module's own name, which is no folder.
  if (from.endsWith(".go")) return name.includes("/") ? endsOf(name).map((end) => `/${end}`) : [];
  const isRelative = name.startsWith(".");
  const path = isRelative ? tidyPath(posix.join(posix.dirname(from), name)) : name.replace(/^[@~]\//, "");
  // Its last part may be a name inside the module, and PHP's first is a namespace that stands for some folder.
  const modules = [moduleOf(path), ...(/\.[cm]?[jt]sx?$/.test(from) ? [] : [path.replace(/\/?[^/]*$/, "")])];
  const readings = isRelative ? modules.map((module) => `/${module}`) : modules.filter(Boolean);
  return from.endsWith(".php") ? endsOf(path) : readings;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

export function importedBy(file: ParsedFile, modules: ReadonlyMap<string, IndexedFile[]>): IndexedFile[] {
  const resolve = (name: string, from: string): IndexedFile[] => {
    const found =
      readingsOf(name, from)
        .map((reading) => modules.get(reading))
        .find(Boolean) ?? [];
    if (found.length < 2 || from.endsWith(".go")) return found;
    const nearness = ({ path }: IndexedFile) => sharedLength(path, from) - path.length / 1000;
    return [found.reduce((best, file) => (nearness(file) > nearness(best) ? file : best))];
  };
  return unique(file.imports.flatMap((name) => resolve(name, file.path))).filter(({ id }) => id !== file.id);
}
