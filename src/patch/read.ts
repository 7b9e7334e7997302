import type { Notice } from "../core/errors.js";
import { firstLine } from "../core/text.js";
import { GitError } from "../git/git.js";
import type { Trees } from "../git/trees.js";
import { withMailsDecoded } from "./base64-mail.js";
import { excessOfParts, MAX_PATCH_BYTES, TOO_MANY_BYTES } from "./limits.js";
import { linesOf, repairs } from "./repair.js";
import { partsOf } from "./series.js";

export const EMPTY_PATCH: Notice = {
  code: "empty-patch",
  message: "The patch changes nothing.",
  hint: "With no argument, verify judges uncommitted changes. Name a commit, a range A..B, or --patch FILE.",
};

/** The tree that a patch makes of the base, or why it makes none. */
export async function readPatch(
  trees: Trees,
  base: string,
  given: Buffer,
): Promise<{ tree: string } | { refusal: Notice }> {
  if (given.length > MAX_PATCH_BYTES) return { refusal: TOO_MANY_BYTES };
  if (/^\s*$/.test(given.toString("latin1"))) return { refusal: EMPTY_PATCH };
  const listing = await trees.list(base);
  const parts = partsOf(linesOf(withMailsDecoded(given)), (path) => listing.has(path));
  const excess = excessOfParts(parts.length);
  if (excess) return { refusal: excess };
  let tree = base;
  for (const [index, part] of parts.entries()) {
    const applied = await applyPart(trees, tree, part);
    if ("complaint" in applied) {
      const place = parts.length > 1 ? ` at part ${index + 1} of ${parts.length}` : "";
      return { refusal: explain(applied.complaint, given, place) };
    }
    tree = applied.tree;
  }
  return { tree };
}

/** The complaint is git's, of the most faithful reading. */
async function applyPart(
  trees: Trees,
  base: string,
  lines: readonly string[],
): Promise<{ tree: string } | { complaint: string }> {
  const listing = await trees.list(base);
  const files = {
    hasPath: (path: string) => listing.has(path),
    endsInCrlf: async (path: string) => (await trees.read(base, path))?.includes("\r\n") ?? false,
  };
  let complaint: string | undefined;
  for await (const { patch, flags } of repairs(lines, files)) {
    try {
      return { tree: await trees.apply(base, patch, flags) };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      complaint ??= error.stderr;
    }
  }
  return { complaint: complaint ?? "" };
}

/** Causes that git's own complaint would not name. */
const DAMAGE: ReadonlyArray<readonly [RegExp, string]> = [
  [/^\+\+\+ [^\t\n]* \r?$/m, "spaces were added at the ends of its lines."],
  [/^\p{Cc}\[[\d;]*m/mu, "it holds colour codes."],
  [/^(\xc2\xa0|(diff|new|deleted|index|---|\+\+\+|@@)\xc2\xa0)/m, "it holds no-break spaces, as a web page gives."],
];

function explain(complaint: string, given: Buffer, place: string): Notice {
  const cause = firstLine(complaint.replace(/^warning: .*\n/gm, "").replace(/^(error|fatal): /, ""));
  if (/invalid path/.test(complaint)) {
    const hint = "A patch may change only files inside the repository, and nothing in .git.";
    return { code: "forbidden-path", message: `The patch names an ${cause}.`, hint };
  }
  if (/^(\xff\xfe|\xfe\xff)/.test(given.toString("latin1", 0, 2))) {
    const hint = "Write it with `git diff --output=FILE`: redirecting in PowerShell changes the encoding.";
    return { code: "not-a-patch", message: "The patch is saved as UTF-16.", hint };
  }
  if (/No valid patches|unrecognized input/.test(complaint)) {
    const cause = given.includes("\x1b[")
      ? ": it holds colour codes"
      : given.includes("\n")
        ? ""
        : ": it has no LF line ends";
    const hint = "Give a unified diff, as `git diff --no-color --binary` writes it.";
    return { code: "not-a-patch", message: `The text holds no diff that can be read${place}${cause}.`, hint };
  }
  const damage = DAMAGE.find(([sign]) => sign.test(given.toString("latin1")))?.[1];
  return {
    code: "does-not-apply",
    message: `The patch does not apply to the base${place}: ${damage ?? cause}`,
    hint: "Make it against this commit with `git diff --binary`. Its context lines must match exactly.",
  };
}
