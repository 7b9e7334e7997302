import { posix } from "node:path";
import picomatch from "picomatch";

/** Whether `path` is `folder` or lies below it. The empty folder is the root. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The folders above a path, the outermost first. */
export function ancestors(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." || folder === path ? [] : [...ancestors(folder), folder];
}

/** Normalised, with no final slash, and with "" for the root. */
export function tidyPath(path: string): string {
  return posix.normalize(path).replace(/^\.\/?$|\/$/, "");
}

export function leavesRoot(path: string): boolean {
  return posix.isAbsolute(path) || isWithin(posix.normalize(path), "..");
}

/** Matches paths against files, folders and globs. `*` stays within a segment and `**` spans folders. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  const plain = patterns.map(tidyPath);
  const globs = plain.filter((pattern) => /[*?{]/.test(pattern));
  const matchesGlob = picomatch(globs, { dot: true, nonegate: true });
  return (path) => plain.some((folder) => isWithin(path, folder)) || matchesGlob(path);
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

/** Whether a patch may change a path. An empty list puts no bound on it. */
export function scopeOf(allowed: readonly string[]): (path: string) => boolean {
  return allowed.length > 0 ? pathMatcher(allowed) : () => true;
}
