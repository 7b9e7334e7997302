// The part of a failure's output that a person or an agent can act on.
import { escapeRegExp } from "../../core/text.js";
import { INSIDE } from "../../sandbox/sandbox.js";
import type { Compared } from "../compare.js";

const MOST_LINES = 10;
const NOISE =
  /^\s*(at \S.*:\d+|at .*\((<anonymous>|index \d+)\)|File ".*", line|Traceback \(|(===|---) (RUN|FAIL|CONT|PAUSE)|note: run with|[\^~]+$|\.\.\. \d+ more)/;

/** As paths of the user's checkout. */
export function withoutSandboxPaths(text: string): string {
  return text.replaceAll(`file://${INSIDE.source}/`, "").replaceAll(`${INSIDE.source}/`, "");
}

/** The expected and actual values, without the stack. Where the runner marks the error's own lines, only those. */
export function excerptOf(message = ""): string {
  const lines = withoutSandboxPaths(message).split(/\r?\n/);
  const marked = lines.filter((line) => /^E {2,}/.test(line)).map((line) => line.replace(/^E {2,7}/, ""));
  // A traceback ends with its error, after the code of its frames.
  const error = lines.slice(lines.findLastIndex((line) => /^\s+File ".*", line/.test(line)) + 1);
  const own =
    error.length < lines.length
      ? error.slice(
          Math.max(
            0,
            error.findIndex((line) => /^\S/.test(line)),
          ),
        )
      : lines;
  const kept = marked.length > 0 ? marked : own.filter((line) => line.trim() !== "" && !NOISE.test(line));
  return kept
    .slice(0, MOST_LINES)
    .map((line) => line.trimEnd().slice(0, 200))
    .join("\n");
}

/** The line of the test's own file that its failure names. */
export function placeOfFailure({ file, failure }: Compared): { path: string; line: number } | undefined {
  const name = escapeRegExp(file.slice(file.lastIndexOf("/") + 1));
  const line = name && new RegExp(`(?:^|[\\s/("])${name}(?::|", line )(\\d+)`, "m").exec(failure?.message ?? "")?.[1];
  return line ? { path: file, line: Number(line) } : undefined;
}
