import { sha256 } from "../../dist/core/hash.js";
import { hunksBetween } from "../../dist/patch/hunks.js";

const FAULTS = [
  [/ (===?) /, (_, sign) => ` !${sign.slice(1)} `],
  [/ !(==?) /, (_, sign) => ` =${sign} `],
  [/ (and|&&) /, (_, word) => (word === "and" ? " or " : " || ")],
  [/ is not /, () => " is "],
  [/ is None/, () => " is not None"],
  [/\bif not /, () => "if "],
  [/ [<>] /, (sign) => (sign === " < " ? " >= " : " <= ")],
  [/ \+ /, () => " - "],
];

/** The patched tree with one operator flipped in a line that the commit adds. The commit seeds the choice. */
export async function withFault({ trees, files, patched }, code, commit) {
  const faults = [];
  for (const { path, oldBytes = Buffer.alloc(0), newBytes } of files.filter(({ path }) => code.includes(path))) {
    const lines = String(newBytes).split("\n");
    for (const { newStart, newCount } of await hunksBetween(trees, oldBytes, newBytes)) {
      for (let at = newStart - 1; at < newStart - 1 + newCount; at++) {
        const isCode = /^\s*(\} else )?(if|elif|return|while|const|let|[\w.]+ [:+]?=)\W/.test(lines[at]);
        const fault = isCode && FAULTS.find(([shape]) => shape.test(lines[at]));
        if (fault)
          faults.push({ path, lines: lines.with(at, lines[at].replace(...fault)), order: sha256(commit + path + at) });
      }
    }
  }
  const [first] = faults.sort((a, b) => a.order.localeCompare(b.order));
  return first && trees.withFiles(patched, new Map([[first.path, Buffer.from(first.lines.join("\n"))]]));
}
