import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { VERDICT_MEANINGS } from "../../src/core/proof.js";
import type { Attempt, Run } from "../api/types.js";
import { seekNote } from "../diff/note.js";
import { type Remark, remarksOf } from "../diff/remarks.js";
import { counted, fromNow } from "../format.js";
import { Badge, Mark, Prose } from "../parts/basics.js";
import { STATUSES, STEPS, type Tone, VERDICTS } from "../words.js";

const MAX_LISTED = 8;
const MAX_UNFOLDED = 200;
const OPINIONS = { APPROVE: "approves", REQUEST_CHANGES: "asks for changes", HUMAN_DECISION: "leaves it to you" };

function headlineOf(run: Run, attempt?: Attempt): { label: string; tone: Tone; meaning: string } {
  if (run.fake) return { label: "Fake run", tone: "plain", meaning: "Stand-ins took every role. Nothing is proven." };
  if (attempt?.verdict) return { ...VERDICTS[attempt.verdict], meaning: VERDICT_MEANINGS[attempt.verdict] };
  if (attempt && attempt !== run.attempts.at(-1))
    return { label: "Not run", tone: "plain", meaning: "It was sent back." };
  const meanings: Partial<Record<Run["state"], string>> = {
    AWAITING_APPROVAL:
      "This patch has not been run. Approving lets it run in the sandbox; your checkout is not touched.",
    PLANNED: "No provider was called, and nothing was run.",
  };
  return { label: STEPS[run.state], tone: STATUSES[run.status].tone, meaning: meanings[run.state] ?? "" };
}

export function Tally({ tests }: Pick<Attempt, "tests">) {
  if (!tests) return null;
  const counts = [
    ["broken", tests.broken.length, "bad"],
    ["fixed", tests.fixed.length, "good"],
    ["flaky", tests.flaky.length, "warn"],
    ["failing before", tests.pre_existing.length, "warn"],
    ["passing", tests.passed_count, "plain"],
  ] as const;
  const shown = counts.filter(([, count]) => count > 0);
  return (
    <ul className="tally">
      {shown.map(([label, count, tone]) => (
        <li key={label} className={tone}>
          <strong>{counted(count)}</strong> {label}
        </li>
      ))}
    </ul>
  );
}

function Point({ label, tone, message, hint, children }: Omit<Remark, "id"> & { children?: ReactNode }) {
  return (
    <li className="point">
      <Badge label={label} tone={tone} />
      <div>
        <p>
          {children} <Prose text={message} />
        </p>
        {hint && (
          <small>
            <Prose text={hint} />
          </small>
        )}
      </div>
    </li>
  );
}

function Remarks({ attempt, list }: { attempt: Attempt; list?: Remark["list"] }) {
  const [, go] = useLocation();
  const reveal = (id: string) => {
    seekNote(id);
    go(`/runs/${attempt.run_id}/changes`, { replace: true });
  };
  const remarks = remarksOf(attempt).filter((remark) => remark.list === list);
  const points = remarks.slice(0, MAX_UNFOLDED).map(({ id, ...remark }) => {
    const { path, line, message } = remark;
    if (!path) return <Point key={id} {...remark} />;
    const place = line ? `${path}:${line}` : path;
    if (!attempt.changed_files.includes(path)) {
      // A test whose data alone is edited is in no changed file, and its name does not say where it is.
      return <Point key={id} {...remark} message={list ? `${place} ${message}` : message} />;
    }
    return (
      <Point key={id} {...remark} message={message.startsWith(`${place} `) ? message.slice(place.length) : message}>
        <button type="button" className="link" onClick={() => reveal(id)}>
          {place}
        </button>
      </Point>
    );
  });
  return (
    <>
      {points.slice(0, MAX_LISTED)}
      {points.length > MAX_LISTED && (
        <li>
          <details>
            <summary>{counted(remarks.length - MAX_LISTED)} more</summary>
            <ul>{points.slice(MAX_LISTED)}</ul>
            {remarks.length > MAX_UNFOLDED && (
              <Prose text={`\`repopilot status ${attempt.run_id} --json\` lists the rest.`} />
            )}
          </details>
        </li>
      )}
    </>
  );
}

/** Why the run stopped, unless its verdict says so already. */
function Stop({ run, attempt }: { run: Run; attempt?: Attempt }) {
  const { stop_reason, stop_hint, wake_at } = run;
  if (!stop_reason || attempt !== run.attempts.at(-1) || stop_reason === attempt?.reasons[0]?.message) return null;
  const hint = wake_at ? `It goes on by itself ${fromNow(wake_at)}.` : (stop_hint ?? undefined);
  const wording = run.status === "passed" ? { label: "Not applied", tone: "bad" as const } : STATUSES[run.status];
  return <Point {...wording} message={stop_reason} hint={hint} />;
}

export function Verdict({ run, attempt, children }: { run: Run; attempt?: Attempt; children: ReactNode }) {
  const { label, tone, meaning } = headlineOf(run, attempt);
  const opinions = Object.entries({ Audit: attempt?.audit, Review: attempt?.review });
  return (
    <section className={`card verdict ${tone}`} aria-label="Verdict">
      <header>
        <Mark tone={tone} />
        <div aria-live="polite">
          <h2>
            {label} {attempt?.assurance === "ASSURANCE_PARTIAL" && <Badge label="Partial assurance" tone="warn" />}
          </h2>
          <p>
            {attempt && run.attempts.length > 1 && `Attempt ${attempt.number} of ${run.attempts.length}. `}
            {meaning}
          </p>
        </div>
        {attempt && <Tally tests={attempt.tests} />}
      </header>
      <ul className="points">
        <Stop run={run} attempt={attempt} />
        {attempt && <Remarks attempt={attempt} />}
        {attempt && <Remarks attempt={attempt} list="not_run" />}
        {attempt && <Remarks attempt={attempt} list="edited_tests" />}
        {opinions.map(
          ([role, opinion]) =>
            opinion && (
              <Point
                key={role}
                label={role}
                tone={opinion.decision === "APPROVE" ? "good" : "warn"}
                message={`${opinion.agent} ${OPINIONS[opinion.decision]}: ${opinion.summary}`}
              />
            ),
        )}
        {attempt?.summary && <Point label="Agent" tone="plain" message={attempt.summary} />}
        {attempt?.note && <Point label="Sent back" tone="plain" message={attempt.note} />}
      </ul>
      {children}
    </section>
  );
}
