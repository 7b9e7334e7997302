// Edits by exact snippet, made on bytes so that a file keeps its encoding and line ends.
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { leavesRoot } from "../core/paths.js";
import { firstLine } from "../core/text.js";
import type { Trees } from "../git/trees.js";

export type Edit =
  | { action: "replace"; path: string; original: string; replacement: string }
  | { action: "create" | "write"; path: string; content: string }
  | { action: "delete"; path: string };

/** An edit that cannot be made. The message tells its author how to mend it. */
export class EditError extends Error {}

/** The text that an author of edits is shown. `replaceOnce` maps it back to the same bytes. */
export function editableText(bytes: Buffer): string {
  return bytes.toString(encodingOf(bytes));
}

function encodingOf(bytes: Buffer): "utf8" | "latin1" {
  return isUtf8(bytes) ? "utf8" : "latin1";
}

export function replaceOnce(path: string, bytes: Buffer, original: string, replacement: string): Buffer {
  if (original === "") throw new EditError(`The snippet for ${path} is empty. Quote the lines to replace.`);
  const text = editableText(bytes);
  const inCrlf = (snippet: string) => snippet.replace(/\r?\n/g, "\r\n");
  const isCrlf = text.includes("\r\n") && text.includes(inCrlf(original));
  const [from, to] = isCrlf ? [inCrlf(original), inCrlf(replacement)] : [original, replacement];
  const at = text.indexOf(from);
  if (at < 0) throw new EditError(`${path} does not hold the snippet "${firstLine(original)}". Quote it exactly.`);
  if (text.includes(from, at + 1)) {
    throw new EditError(
      `${path} holds the snippet "${firstLine(original)}" more than once. Quote more lines around it.`,
    );
  }
  const encoding = encodingOf(bytes);
  if (Buffer.from(to, encoding).toString(encoding) !== to) {
    throw new EditError(`The new text has characters that ${path} (${encoding}) cannot hold. Use escapes.`);
  }
  return Buffer.from(text.slice(0, at) + to + text.slice(at + from.length), encoding);
}

/** The tree with these edits made. No file is written. */
export async function applyEdits(trees: Trees, tree: string, edits: readonly Edit[]): Promise<string> {
  const files = new Map<string, Buffer | undefined>();
  for (const edit of edits) {
    const path = posix.normalize(edit.path);
    if (leavesRoot(path) || /(^|\/)\.git(\/|$)|^\.$|\/$|\0/i.test(path)) {
      throw new EditError(`"${edit.path}" is not a file inside the repository.`);
    }
    files.set(path, edited(edit, files.has(path) ? files.get(path) : await trees.read(tree, path)));
  }
  return trees.withFiles(tree, files);
}

function edited(edit: Edit, bytes: Buffer | undefined): Buffer | undefined {
  if (edit.action === "create" && bytes) throw new EditError(`${edit.path} exists already. Replace a snippet of it.`);
  if ("content" in edit) return Buffer.from(edit.content);
  if (!bytes) throw new EditError(`${edit.path} is not a file in the repository.`);
  return edit.action === "delete" ? undefined : replaceOnce(edit.path, bytes, edit.original, edit.replacement);
}
