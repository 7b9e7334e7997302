import { counted } from "../format.js";
import { Badge } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { ROW_HEIGHT } from "./deferred.js";
import { useDraftHere } from "./draft.js";
import { anchorsOf, type DiffFile } from "./files.js";
import { DropButton, HunkLines, type Layout } from "./lines.js";
import { Note } from "./note.js";
import { anchorOfRemark, needsReading, type Remark } from "./remarks.js";

export const heightOf = ({ hunks }: DiffFile) =>
  hunks.reduce((sum, { lines }) => sum + (lines.length + 1.5) * ROW_HEIGHT, 3 * ROW_HEIGHT);

export function Size({ files }: { files: readonly DiffFile[] }) {
  const sum = (side: "added" | "removed") => counted(files.reduce((total, file) => total + file[side], 0));
  const unseen = files.filter(({ isBinary }) => isBinary).length;
  return (
    <span className="size">
      {unseen < files.length && (
        <>
          <span className="good">+{sum("added")}</span> <span className="bad">−{sum("removed")}</span>{" "}
        </>
      )}
      {unseen > 0 && <span className="warn">{files.length > 1 && counted(unseen)} not shown</span>}
    </span>
  );
}

interface FileProps {
  file: DiffFile;
  layout: Layout;
  remarks: readonly Remark[];
  isFirst: boolean;
}

export function File({ file, layout, remarks, isFirst }: FileProps) {
  const { path, facts, hunks, index } = file;
  const draft = useDraftHere();
  const shown = new Set(remarks.length > 0 ? hunks.flatMap(({ lines }) => lines.flatMap(anchorsOf)) : []);
  const elsewhere = remarks.filter((remark) => !shown.has(anchorOfRemark(remark)));
  const marked = remarks.filter(needsReading).length;
  return (
    <details className="card file" open>
      <summary>
        <Icon name="chevron" />
        <strong>{path}</strong>
        {facts.map((fact) => (
          <Badge key={fact} label={fact} tone="plain" />
        ))}
        {marked > 0 && <Badge label={`${counted(marked)} to read`} tone="warn" />}
        <Size files={[file]} />
      </summary>
      {elsewhere.map((remark) => (
        <Note key={remark.id} {...remark} label={remark.line ? `${remark.label}, line ${remark.line}` : remark.label} />
      ))}
      {hunks.length === 0 && (
        <div className={draft?.isDropped({ file: index }) ? "hunk dropped" : "hunk"}>
          <span>{file.isBinary ? "Its content changes." : "No line changes."}</span>
          {draft && <DropButton draft={draft} index={{ file: index }} what="file" />}
        </div>
      )}
      {hunks.map((hunk, at) => (
        <HunkLines
          key={hunk.header}
          {...{ path, hunk, layout, remarks }}
          index={{ file: index, hunk: at }}
          isFirst={isFirst && at === 0}
        />
      ))}
    </details>
  );
}
