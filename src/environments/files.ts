import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { tidyPath } from "../core/paths.js";
import type { TreeFiles } from "../git/tree-files.js";

export function filesIn(files: TreeFiles, folder: string): TreeFiles {
  if (folder === "") return files;
  return {
    paths: files.paths.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1)),
    has: (path) => files.has(posix.join(folder, path)),
    oid: (path) => files.oid(posix.join(folder, path)),
    text: (path) => files.text(posix.join(folder, path)),
  };
}

export function textsOf(files: TreeFiles, paths: readonly string[]): Promise<{ path: string; text: string }[]> {
  return Promise.all(paths.map(async (path) => ({ path, text: (await files.text(path)) ?? "" })));
}

/** Joined and tidied, with "" for the root. */
export function joinPaths(...parts: string[]): string {
  return tidyPath(posix.join(...parts));
}

export function folderOf(path: string): string {
  return joinPaths(posix.dirname(path));
}

export function isNamed(path: string, name: string): boolean {
  return path === name || path.endsWith(`/${name}`);
}

/** A missing or broken file reads as an empty one; its own tool says what is wrong with it. */
export function readToml(text: string | undefined): unknown {
  try {
    return parseToml(text ?? "");
  } catch {
    return {};
  }
}

export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

/** What lies at these keys in parsed data of any shape. */
export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((at, key) => (typeof at === "object" && at !== null ? Reflect.get(at, key) : undefined), value);
}

export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}

/** One section of an INI file, without its heading. */
export function iniSection(text: string | undefined, name: string): string | undefined {
  const section = text?.split(/^(?=\[)/m).find((each) => each.startsWith(`[${name}]`));
  return section?.slice(name.length + 2);
}

/** A value in such a section, with the indented lines that continue it. */
export function iniValue(section: string | undefined, key: string): string | undefined {
  return new RegExp(`^${key}[ \\t]*[=:](.*(\\r?\\n[ \\t]+.*)*)`, "m").exec(section ?? "")?.[1]?.trim();
}
