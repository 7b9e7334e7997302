import { Fragment, type ReactNode, useEffect, useRef, useState } from "react";
import { Code } from "./code.js";
import { type Hunk, type Line, sideBySide } from "./files.js";
import { Note } from "./note.js";
import type { Remark } from "./remarks.js";

const ROWS_PER_BLOCK = 50;
const ROW_HEIGHT = 20;
const SIGNS = { added: "+", removed: "−", same: "" };

export type Layout = "unified" | "split";

/** Rows are drawn when they come near the screen, so a long patch opens as quickly as a short one. */
function Block({ rows, isEager, children }: { rows: number; isEager: boolean; children(): ReactNode }) {
  const [isNear, setNear] = useState(false);
  const space = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const look = (entries: IntersectionObserverEntry[]) =>
      entries.some((entry) => entry.isIntersecting) && setNear(true);
    const observer = new IntersectionObserver(look, { rootMargin: "800px" });
    if (space.current) observer.observe(space.current);
    return () => observer.disconnect();
  }, []);
  if (isNear || isEager) return <div className="block">{children()}</div>;
  return <div ref={space} style={{ height: rows * ROW_HEIGHT }} />;
}

interface SideProps {
  path: string;
  line?: Line;
  numbers: ReadonlyArray<"before" | "after">;
  remarks: readonly Remark[];
}

function Side({ path, line, numbers, remarks }: SideProps) {
  if (!line) return <div className="line blank" />;
  const at = numbers.includes("after") ? (line.after ?? 0) : 0;
  const isRemarked = remarks.some(({ line: first = Infinity, lastLine = first }) => first <= at && at <= lastLine);
  return (
    <div className={`line ${line.kind}${isRemarked ? " remarked" : ""}`}>
      {numbers.map((side) => (
        <span key={side} className="number">
          {line[side]}
        </span>
      ))}
      <span className="sign">{SIGNS[line.kind]}</span>
      <Code path={path} text={line.text} other={line.partner?.text} lacksNewline={line.lacksNewline} />
    </div>
  );
}

interface HunkProps {
  path: string;
  hunk: Hunk;
  layout: Layout;
  remarks: readonly Remark[];
  /** Whether it is on the first screen. */
  isFirst: boolean;
}

export function HunkLines({ path, hunk, layout, remarks, isFirst }: HunkProps) {
  const rows =
    layout === "split" ? sideBySide(hunk.lines) : hunk.lines.map((line): [Line?, Line?] => [undefined, line]);
  const starts = Array.from({ length: Math.ceil(rows.length / ROWS_PER_BLOCK) }, (_, index) => index * ROWS_PER_BLOCK);
  const notesAt = (line?: Line) => remarks.filter((each) => line?.after && line.after === (each.lastLine ?? each.line));
  const draw = ([left, right]: [Line?, Line?]) => (
    <Fragment key={`${(left ?? right)?.before}-${right?.after}`}>
      {layout === "split" ? (
        <div className="pair">
          <Side path={path} line={left} numbers={["before"]} remarks={remarks} />
          <Side path={path} line={right} numbers={["after"]} remarks={remarks} />
        </div>
      ) : (
        <Side path={path} line={right} numbers={["before", "after"]} remarks={remarks} />
      )}
      {notesAt(right).map((remark) => (
        <Note key={remark.id} {...remark} />
      ))}
    </Fragment>
  );
  return (
    <>
      <div className="hunk">{hunk.header}</div>
      {starts.map((start) => {
        const block = rows.slice(start, start + ROWS_PER_BLOCK);
        const isEager = (isFirst && start === 0) || block.some(([, right]) => notesAt(right).length > 0);
        return (
          <Block key={start} rows={block.length} isEager={isEager}>
            {() => block.map(draw)}
          </Block>
        );
      })}
    </>
  );
}
