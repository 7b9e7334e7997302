import { decode } from "../../core/text.js";
import { inert, paint } from "../terminal.js";

function paintLine(line: string, inHunk: boolean): string {
  if (line.startsWith("@@")) return paint("cyan", line);
  if (!inHunk) return paint("bold", line);
  return line.startsWith("+") ? paint("green", line) : line.startsWith("-") ? paint("red", line) : line;
}

/** For reading, not for applying. */
export function renderDiff(diff: Uint8Array): string {
  let inHunk = false;
  return inert(decode(diff))
    .trimEnd()
    .split("\n")
    .flatMap((line) => {
      if (line.startsWith("diff ") || line.startsWith("@@")) inHunk = line.startsWith("@@");
      return line.startsWith("index ") ? [] : [paintLine(line, inHunk)];
    })
    .join("\n");
}
