import { posix } from "node:path";
import type { Notice } from "../core/errors.js";

/** The same for two names that a Mac's disk takes for one. Lower case has two sigmas. */
const folded = (path: string) => path.normalize("NFD").toLowerCase().replaceAll("ς", "σ");

function withFolders(paths: Iterable<string>): Set<string> {
  const all = new Set<string>();
  for (const path of paths) {
    for (let end = path.length; end > 0 && !all.has(path.slice(0, end)); end = path.lastIndexOf("/", end - 1)) {
      all.add(path.slice(0, end));
    }
  }
  return all;
}

/** A new file or folder that many disks cannot hold beside another. Pairs that the base has are not the patch's doing. */
export function collisions(before: Iterable<string>, after: Iterable<string>): Notice[] {
  const old = withFolders(before);
  const first = new Map<string, string>();
  const notices: Notice[] = [];
  for (const path of withFolders(after)) {
    const key = folded(path);
    const other = first.get(key);
    if (other === undefined) first.set(key, path);
    else if (!old.has(path)) notices.push(collision(path, other));
    else if (!old.has(other)) notices.push(collision(other, path));
  }
  // A pair of folders is named once, and not with each file in them.
  const named = new Set(notices.map(({ path }) => path));
  return notices.filter(({ path = "" }) => !named.has(posix.dirname(path)));
}

function collision(path: string, other: string): Notice {
  const how = path.normalize() === other.normalize() ? "Unicode normalisation" : "letter case";
  return {
    code: "paths-collide",
    message: `The patch adds ${path}, which differs from ${other} only in ${how}.`,
    hint: "Rename one of them: macOS takes the two names for one.",
    path,
  };
}
