// A patch as files, hunks and numbered lines.
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { visible } from "../format.js";

export interface Line {
  kind: "added" | "removed" | "same";
  text: string;
  before?: number;
  after?: number;
  /** The line that it replaces, or that replaces it. */
  partner?: Line;
  lacksNewline?: boolean;
}

export interface Hunk {
  header: string;
  lines: Line[];
}

export interface DiffFile {
  path: string;
  /** Such as that it is new, or was renamed. */
  facts: string[];
  added: number;
  removed: number;
  hunks: Hunk[];
}

const MODES: Record<string, string> = { 100755: "executable", 120000: "symbolic link", 160000: "submodule" };

function hunkOf({ oldStart, oldLines, newStart, newLines, lines: texts }: StructuredPatchHunk): Hunk {
  const lines: Line[] = [];
  let [before, after, unpaired, paired] = [oldStart, newStart, [] as Line[], 0];
  for (const raw of texts) {
    const [text, last] = [visible(raw.slice(1).replace(/\r$/, "␍")), lines.at(-1)];
    if (raw.startsWith("\\")) {
      if (last) last.lacksNewline = true;
    } else if (raw.startsWith("+")) {
      const line: Line = { kind: "added", text, after: after++, partner: unpaired[paired++] };
      if (line.partner) line.partner.partner = line;
      lines.push(line);
    } else {
      if (last?.kind !== "removed" || !raw.startsWith("-")) [unpaired, paired] = [[], 0];
      const line: Line = raw.startsWith("-")
        ? { kind: "removed", text, before: before++ }
        : { kind: "same", text, before: before++, after: after++ };
      if (line.kind === "removed") unpaired.push(line);
      lines.push(line);
    }
  }
  return { header: `@@ -${oldLines && oldStart},${oldLines} +${newLines && newStart},${newLines} @@`, lines };
}

function fileOf(patch: StructuredPatch): DiffFile {
  const { isCreate, isDelete, isRename, isCopy, oldMode, newMode } = patch;
  const [from = "", to = ""] = [patch.oldFileName, patch.newFileName].map((name) => visible(name?.slice(2) ?? ""));
  const hunks = patch.hunks.map(hunkOf);
  const count = (kind: Line["kind"]) => hunks.flatMap(({ lines }) => lines).filter((line) => line.kind === kind).length;
  const facts = [
    isCreate && "new",
    isDelete && "deleted",
    (isRename || isCopy) && `${isRename ? "renamed" : "copied"} from ${from}`,
    newMode && newMode !== oldMode && (MODES[newMode] ?? (oldMode && "not executable")),
  ];
  return {
    path: isDelete ? from : to,
    facts: facts.filter((fact) => typeof fact === "string"),
    added: count("added"),
    removed: count("removed"),
    hunks,
  };
}

/** Undefined for a text that git did not write: a patch that was refused is stored as it was given. */
export function filesOf(text: string): DiffFile[] | undefined {
  try {
    return text.startsWith("diff --git ") ? parsePatch(text).map(fileOf) : undefined;
  } catch {
    return undefined;
  }
}

/** The rows of the split layout. */
export function sideBySide(lines: readonly Line[]): [left?: Line, right?: Line][] {
  return lines.flatMap((line): [Line?, Line?][] => {
    if (line.kind === "added") return line.partner ? [] : [[undefined, line]];
    return [[line, line.kind === "same" ? line : line.partner]];
  });
}
