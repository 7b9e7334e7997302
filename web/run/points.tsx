// The list under a verdict: what is said against the patch, what ran and what did not.
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { useEvidence } from "../api/queries.js";
import type { Attempt, CheckLog } from "../api/types.js";
import { fileFilterOf } from "../diff/diff.js";
import { changeAt } from "../diff/files.js";
import { Side } from "../diff/lines.js";
import type { Reading } from "../diff/reading.js";
import { anchorOfRemark, needsReading, type Remark } from "../diff/remarks.js";
import { seek } from "../diff/seek.js";
import { counted } from "../format.js";
import { Badge, Prose } from "../parts/basics.js";
import { keep } from "../tab-state.js";
import type { Wording } from "../words.js";

const MAX_LISTED = 8;
const MAX_UNFOLDED = 200;
const MAX_NAMED = 5;

interface PointProps extends Wording {
  message: string;
  hint?: string;
  link?: ReactNode;
  children?: ReactNode;
}

export function Point({ label, tone, message, hint, link, children }: PointProps) {
  return (
    <li className="point">
      <Badge label={label} tone={tone} />
      <div>
        <p>
          {link} <Prose text={message} />
        </p>
        {children}
        {hint && (
          <small>
            <Prose text={hint} />
          </small>
        )}
      </div>
    </li>
  );
}

interface Subject {
  attempt: Attempt;
  reading: Reading;
}

function PlacedPoint({ attempt, reading, remark }: Subject & { remark: Remark }) {
  const [, go] = useLocation();
  const { id, path, line, message } = remark;
  const place = line ? `${path}:${line}` : path;
  if (!path || !attempt.changed_files.includes(path)) {
    // A test whose data alone is edited is in no changed file, and its name does not say where it is.
    return <Point {...remark} message={path && remark.list ? `${place} ${message}` : message} />;
  }
  const reveal = () => {
    keep(fileFilterOf(reading.name), undefined);
    seek(id);
    go(`/runs/${attempt.run_id}/changes`, { replace: true });
  };
  const link = (
    <button type="button" className="link" onClick={reveal}>
      {place}
    </button>
  );
  const file = remark.quotesChange ? reading.files?.find((each) => each.path === path) : undefined;
  const quoted = file ? changeAt(file, anchorOfRemark(remark)) : [];
  const rest = message.startsWith(`${place} `)
    ? message.slice(`${place}`.length)
    : message.replace(`\nat ${place}`, "");
  return (
    <Point {...remark} message={rest} link={link}>
      {quoted.length > 0 && (
        <div className="quoted">
          {quoted.map((each) => (
            <Side key={`${each.before}-${each.after}`} path={path} line={each} />
          ))}
        </div>
      )}
    </Point>
  );
}

export function Remarks({ list, ...subject }: Subject & { list?: Remark["list"] }) {
  const [isOpen, setOpen] = useState(false);
  const remarks = subject.reading.remarks
    .filter((remark) => remark.list === list)
    .sort((a, b) => Number(needsReading(b)) - Number(needsReading(a)));
  const points = (from: number, to: number) =>
    remarks.slice(from, to).map((remark) => <PlacedPoint key={remark.id} {...subject} remark={remark} />);
  return (
    <>
      {points(0, MAX_LISTED)}
      {remarks.length > MAX_LISTED && (
        <li>
          <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
            <summary>{counted(remarks.length - MAX_LISTED)} more</summary>
            {isOpen && <ul>{points(MAX_LISTED, MAX_UNFOLDED)}</ul>}
            {remarks.length > MAX_UNFOLDED && (
              <Prose text={`\`repopilot status ${subject.attempt.run_id} --json\` lists the rest.`} />
            )}
          </details>
        </li>
      )}
    </>
  );
}

export function Fixed({ attempt: { tests } }: { attempt: Attempt }) {
  if (!tests?.fixed.length) return null;
  const named = (id: string) => (tests.new_api.includes(id) ? `${id} (it could not load on the base)` : id);
  const more = tests.fixed.length - MAX_NAMED;
  const hint = more > 0 ? `The Tests tab lists ${counted(more)} more.` : undefined;
  return (
    <Point label="Fixed" tone="good" message={tests.fixed.slice(0, MAX_NAMED).map(named).join("\n")} hint={hint} />
  );
}

function outcomeOf({ exit_code, base_exit_code, limit }: CheckLog): [Wording["tone"], string] {
  if (limit) return ["warn", `reached its ${limit} limit`];
  if (exit_code === 0) return ["good", "passes"];
  return base_exit_code === 0 ? ["bad", "fails, and passes on the base"] : ["warn", "fails, as it does on the base"];
}

export function Checks({ attempt }: { attempt: Attempt }) {
  return useEvidence<{ checks: CheckLog[] }>(attempt, "logs").data?.checks.map((check) => {
    const [tone, outcome] = outcomeOf(check);
    return <Point key={check.command} label="Check" tone={tone} message={`\`${check.command}\` ${outcome}.`} />;
  });
}
