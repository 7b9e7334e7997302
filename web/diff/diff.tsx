import { memo, useMemo } from "react";
import { plural } from "../../src/core/text.js";
import { useDiff } from "../api/queries.js";
import type { Attempt } from "../api/types.js";
import { counted, visible } from "../format.js";
import { Badge, Choice, Loaded } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { remember, useMedia, useRemembered } from "../preferences.js";
import { type DiffFile, filesOf } from "./files.js";
import { HunkLines, type Layout } from "./lines.js";
import { Note } from "./note.js";
import { type Remark, remarksOf } from "./remarks.js";

const LAYOUTS = [
  ["unified", "Unified"],
  ["split", "Split"],
] as const;

function Size({ files }: { files: readonly DiffFile[] }) {
  const sum = (side: "added" | "removed") => counted(files.reduce((total, file) => total + file[side], 0));
  return (
    <span className="size">
      <span className="good">+{sum("added")}</span> <span className="bad">−{sum("removed")}</span>
    </span>
  );
}

function File({ file, ...rest }: { file: DiffFile; layout: Layout; remarks: Remark[]; isFirst: boolean }) {
  const { path, facts, hunks } = file;
  const remarks = rest.remarks.filter((remark) => remark.path === path);
  const shown = new Set(hunks.flatMap(({ lines }) => lines.map(({ after }) => after ?? -1)));
  const elsewhere = remarks.filter(({ line = 0, lastLine = line }) => !shown.has(lastLine));
  return (
    <details className="card file" open>
      <summary>
        <Icon name="chevron" />
        <strong>{path}</strong>
        {facts.map((fact) => (
          <Badge key={fact} label={fact} tone="plain" />
        ))}
        <Size files={[file]} />
      </summary>
      {elsewhere.map((remark) => (
        <Note key={remark.id} {...remark} label={remark.line ? `${remark.label}, line ${remark.line}` : remark.label} />
      ))}
      {hunks.length === 0 && <div className="hunk">No lines to show: it is binary, empty or has the same content.</div>}
      {hunks.map((hunk, index) => (
        <HunkLines
          key={hunk.header}
          {...rest}
          path={path}
          hunk={hunk}
          remarks={remarks}
          isFirst={rest.isFirst && !index}
        />
      ))}
    </details>
  );
}

function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** `isCompact` leaves out the controls, for a patch that stands beside another. */
export const Diff = memo(({ attempt, isCompact = false }: { attempt: Attempt; isCompact?: boolean }) => {
  const query = useDiff(attempt);
  const files = useMemo(() => query.data && filesOf(query.data.text), [query.data]);
  const canSplit = useMedia("(min-width: 860px)") && !isCompact;
  const layout = useRemembered("layout") === "split" && canSplit ? "split" : "unified";
  const [remarks, name] = [remarksOf(attempt), `${attempt.run_id.slice(0, 8)}-${attempt.number}.patch`];
  return (
    <Loaded query={query}>
      {({ file, text }) => (
        <>
          {!isCompact && (
            <div className="toolbar">
              <span className="muted">
                {files ? plural(files.length, "file") : "The patch as it was given"} {files && <Size files={files} />}
              </span>
              {canSplit && files && (
                <Choice label="Layout" value={layout} options={LAYOUTS} onChange={(next) => remember("layout", next)} />
              )}
              <button type="button" className="button" onClick={() => save(file, name)}>
                Save patch
              </button>
            </div>
          )}
          {files?.map((each, index) => (
            <File key={`${each.path} ${each.facts}`} file={each} layout={layout} remarks={remarks} isFirst={!index} />
          )) ?? <pre className="card output">{visible(text.replaceAll("\r\n", "\n")) || "It is empty."}</pre>}
        </>
      )}
    </Loaded>
  );
});
