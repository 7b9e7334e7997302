import { Fragment } from "react";
import { groupBy, unique } from "../../src/core/collections.js";
import type { HunkIndex } from "../../src/patch/drop-hunks.js";
import { Code } from "./code.js";
import { CommentBox } from "./comment.js";
import { Deferred, inBlocks, ROW_HEIGHT } from "./deferred.js";
import { type Draft, useDraftHere } from "./draft.js";
import { anchorsOf, type Hunk, type Line, sideBySide } from "./files.js";
import { Note } from "./note.js";
import { anchorOfRemark, type Remark } from "./remarks.js";
import { useSought } from "./seek.js";

const ROWS_PER_BLOCK = 50;
const SIGNS = { added: "+", removed: "−", same: "" };

export type Layout = "unified" | "split";

type Row = [left?: Line, right?: Line];

interface SideProps {
  path: string;
  line?: Line;
  numbers?: ReadonlyArray<"before" | "after">;
  remarks?: readonly Remark[];
  draft?: Draft;
}

export function Side({ path, line, numbers = ["before", "after"], remarks = [], draft }: SideProps) {
  if (!line) return <div className="line blank" />;
  const at = numbers.includes("after") ? (line.after ?? 0) : 0;
  const covering = remarks.filter(
    ({ isOnBase, line: first = Infinity, lastLine = first }) => !isOnBase && first <= at && at <= lastLine,
  );
  const evidence = unique(
    covering.filter(({ lastLine }) => lastLine && line.kind === "added").map(({ label }) => label),
  );
  return (
    <div className={`line ${line.kind}${covering.length > 0 ? " remarked" : ""}`}>
      {numbers.map((side) => (
        <span key={side} className="number">
          {line[side]}
        </span>
      ))}
      <span className="sign">{SIGNS[line.kind]}</span>
      <Code path={path} text={line.text} other={line.partner?.text} lacksNewline={line.lacksNewline} />
      {evidence.length > 0 && <span className="evidence">{evidence.join(", ")}</span>}
      {draft && (
        // The keyboard reaches these from the hunk's own button, so that Tab need not pass every line.
        <button
          type="button"
          className="add-comment"
          tabIndex={-1}
          aria-label={line.after ? `Comment on line ${line.after}` : `Comment on removed line ${line.before}`}
          onClick={() => draft.addComment(path, line)}
        />
      )}
    </div>
  );
}

function moveBetweenLines(event: React.KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>(".add-comment")];
  const at = buttons.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return;
  event.preventDefault();
  buttons[at + step]?.focus();
}

export function DropButton({ draft, index, what }: { draft: Draft; index: HunkIndex; what: string }) {
  return (
    <button type="button" className="link" onClick={() => draft.toggleDropped(index)}>
      {draft.isDropped(index) ? "Keep" : "Drop"} {what}
    </button>
  );
}

interface HunkProps {
  path: string;
  hunk: Hunk;
  index: HunkIndex;
  layout: Layout;
  remarks: readonly Remark[];
  /** Whether it is on the first screen. */
  isFirst: boolean;
}

export function HunkLines({ path, hunk, index, layout, remarks, isFirst }: HunkProps) {
  const [draft, sought] = [useDraftHere(), useSought()];
  const rows = layout === "split" ? sideBySide(hunk.lines) : hunk.lines.map((line): Row => [undefined, line]);
  const notes = groupBy(remarks, anchorOfRemark);
  const anchorsIn = (row: Row) => unique(row.flatMap((line) => (line ? anchorsOf(line) : [])));
  const notesAt = (row: Row) => anchorsIn(row).flatMap((anchor) => notes.get(anchor) ?? []);
  const comments = draft?.comments.filter((comment) => comment.path === path) ?? [];
  const shared = { path, remarks, draft };
  const draw = (row: Row) => (
    <Fragment key={anchorsIn(row).join()}>
      {layout === "split" ? (
        <div className="pair">
          <Side {...shared} line={row[0]} numbers={["before"]} />
          <Side {...shared} line={row[1]} numbers={["after"]} />
        </div>
      ) : (
        <Side {...shared} line={row[1]} />
      )}
      {notesAt(row).map((remark) => (
        <Note key={remark.id} {...remark} />
      ))}
      {comments
        .filter(({ anchor }) => anchorsIn(row).includes(anchor))
        .map((comment) => (
          <CommentBox key={comment.key} comment={comment} remove={() => draft?.removeComments([comment])} />
        ))}
    </Fragment>
  );
  const pickLine = ({ currentTarget }: React.MouseEvent) =>
    currentTarget.closest(".lines")?.querySelector<HTMLElement>(":is(.added, .removed) .add-comment")?.focus();
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys are those of the buttons within
    <div className={draft?.isDropped(index) ? "lines dropped" : "lines"} onKeyDown={moveBetweenLines}>
      <div className="hunk">
        <span>{hunk.header}</span>
        {draft && (
          <>
            <button type="button" className="link" title="Then ↑, ↓ and Enter" onClick={pickLine}>
              Pick a line to comment on
            </button>
            <DropButton draft={draft} index={index} what="hunk" />
          </>
        )}
      </div>
      {inBlocks(rows, ROWS_PER_BLOCK).map(([start, block]) => (
        <Deferred
          key={start}
          className="block"
          height={block.length * ROW_HEIGHT}
          isEager={(isFirst && start === 0) || (!!sought && block.flatMap(notesAt).some(({ id }) => id === sought))}
        >
          {() => block.map(draw)}
        </Deferred>
      ))}
    </div>
  );
}
