// A patch as files, hunks and numbered lines.
import { parsePatch, type StructuredPatchHunk } from "diff";
import { visible } from "../format.js";

export interface Line {
  kind: "added" | "removed" | "same";
  text: string;
  before?: number;
  after?: number;
  /** The line that it replaces, or that replaces it. */
  partner?: Line;
  lacksNewline?: boolean;
  /** Whether `text` has escapes in place of characters or bytes. */
  isEscaped?: boolean;
}

export interface Hunk {
  header: string;
  lines: Line[];
}

export interface DiffFile {
  /** Its position in the patch. */
  index: number;
  /** Its content changes, and git gives no lines for it. */
  isBinary: boolean;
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
    const given = raw.slice(1).replace(/\r$/, "␍");
    const [text, last] = [visible(given), lines.at(-1)];
    if (raw.startsWith("\\")) {
      if (last) last.lacksNewline = true;
    } else if (raw.startsWith("+")) {
      const line: Line = {
        kind: "added",
        text,
        after: after++,
        partner: unpaired[paired++],
        isEscaped: text !== given,
      };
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

function fileOf(section: string, index: number): DiffFile {
  const [header = "", binary] = section.split("\nGIT binary patch\n");
  const [patch, another] = parsePatch(header);
  if (!patch || another) throw new Error("git writes one file under each heading.");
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
    index,
    isBinary: binary !== undefined,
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
    return text.startsWith("diff --git ") ? text.split(/(?<=\n)(?=diff --git )/).map(fileOf) : undefined;
  } catch {
    return undefined;
  }
}

/** What a note or a comment is tied to: `+12` is a line of the patched file, and `-12` one of the base's. */
export const anchorOf = ({ before, after }: Line) => (after ? `+${after}` : `-${before}`);

export const anchorsOf = (line: Line) =>
  line.kind === "same" ? [anchorOf(line), `-${line.before}`] : [anchorOf(line)];

const MAX_QUOTED = 3;

/** The first changed lines at or after a place in its hunk, each with the line that it replaces or that replaces it. */
export function changeAt({ hunks }: DiffFile, anchor: string): Line[] {
  const isThere = (line: Line) => anchorsOf(line).includes(anchor);
  const lines = hunks.find((hunk) => hunk.lines.some(isThere))?.lines ?? [];
  const from = lines.findIndex(isThere);
  const start = lines.findIndex((line, at) => at >= from && line.kind !== "same");
  const end = lines.findIndex((line, at) => at > start && line.kind === "same");
  const first = start < 0 ? [] : lines.slice(start, end < 0 ? undefined : end).slice(0, MAX_QUOTED);
  const quoted = new Set(first.flatMap((line) => [line, line.partner]));
  return lines.filter((line) => quoted.has(line));
}

/** The rows of the split layout. */
export function sideBySide(lines: readonly Line[]): [left?: Line, right?: Line][] {
  return lines.flatMap((line): [Line?, Line?][] => {
    if (line.kind === "added") return line.partner ? [] : [[undefined, line]];
    return [[line, line.kind === "same" ? line : line.partner]];
  });
}
