import type { Notice } from "../../core/errors.js";
import { firstLine } from "../../core/text.js";
import { bothTexts, type ChangedFile } from "../../patch/changed-files.js";
import { isProse, nodesOf, squeezed } from "../../syntax/nodes.js";
import { readCode } from "./read-code.js";

const REQUIREMENT = /\b(raises?|must|never|rejects?)\b/i;

/** The lines of a file's comments and docstrings, without their marks. */
async function proseLines(path: string, text: string): Promise<string[]> {
  if (!REQUIREMENT.test(text)) return [];
  const lines = await readCode(path, text, (root, syntax) =>
    nodesOf(root, [...syntax.kinds.comments, ...syntax.kinds.strings])
      .filter((node) => isProse(node, syntax))
      .flatMap((node) => node.text.split("\n"))
      .map((line) => squeezed(line.replace(syntax.commentMarks, ""))),
  );
  return lines ?? [];
}

/** A sentence that moved, was wrapped anew, or has a changed sentence beside it is not removed. */
export async function removedRequirements(files: readonly ChangedFile[]): Promise<Notice[]> {
  const sides = await Promise.all(
    files.map((file) => Promise.all(bothTexts(file).map((text) => proseLines(file.path, text)))),
  );
  const remaining = squeezed(sides.flatMap(([, after = []]) => after).join(" "));
  return files.flatMap(({ path }, index) => {
    const stated = (sides[index]?.[0] ?? [])
      .flatMap((line) => line.split(/(?<=\.) /))
      .filter((sentence) => REQUIREMENT.test(sentence));
    const removed = stated.filter((sentence) => !remaining.includes(sentence));
    if (removed.length === 0) return [];
    const more = removed.length > 1 ? `, and ${removed.length - 1} more` : "";
    const message = `${path} no longer states a requirement: "${firstLine(removed[0] ?? "")}"${more}.`;
    return [
      { code: "requirement-removed", message, hint: "Check that it still holds, or that it was meant to go.", path },
    ];
  });
}
