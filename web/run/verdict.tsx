import type { ReactNode } from "react";
import { usePresence } from "../api/queries.js";
import type { Attempt, Run } from "../api/types.js";
import { sourceOf, useReading } from "../diff/reading.js";
import { countMarked } from "../diff/remarks.js";
import { counted, fromNow } from "../format.js";
import { Badge, Mark } from "../parts/basics.js";
import { STATUSES } from "../words.js";
import { Checks, Fixed, Point, Remarks } from "./points.js";
import { type Findings, standingOf } from "./standing.js";

const OPINIONS = { APPROVE: "approves", REQUEST_CHANGES: "asks for changes", HUMAN_DECISION: "leaves it to you" };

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

/** Why the run stopped, unless its verdict says so already. */
function Stop({ run, attempt }: { run: Run; attempt?: Attempt }) {
  const { stop_reason, stop_hint, wake_at } = run;
  if (!stop_reason || attempt !== run.attempts.at(-1) || stop_reason === attempt?.reasons[0]?.message) return null;
  const hint = wake_at ? `It goes on by itself ${fromNow(wake_at)}.` : (stop_hint ?? undefined);
  const wording = run.status === "passed" ? { label: "Not applied", tone: "bad" as const } : STATUSES[run.status];
  return <Point {...wording} message={stop_reason} hint={hint} />;
}

interface VerdictProps {
  run: Run;
  attempt?: Attempt;
  /** The decisions. */
  children: ReactNode;
}

function Card({ run, attempt, findings, points, children }: VerdictProps & { findings: Findings; points?: ReactNode }) {
  const { label, tone, meaning, answer } = standingOf(run, attempt, findings);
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
          {answer && (
            <p className="answer">
              Can I merge this? <strong>{answer}</strong>
            </p>
          )}
        </div>
        {attempt && <Tally tests={attempt.tests} />}
      </header>
      <ul className="points">
        <Stop run={run} attempt={attempt} />
        {points}
        {run.refused_hosts.length > 0 && (
          <Point label="Agent" tone="warn" message={`It was kept from ${run.refused_hosts.join(", ")}.`} />
        )}
        {run.warnings.map(({ message }) => (
          <Point key={message} label="Agent" tone="warn" message={message} />
        ))}
      </ul>
      {children}
    </section>
  );
}

function CardOfAttempt({ run, attempt, children }: Required<VerdictProps>) {
  const reading = useReading(sourceOf(attempt));
  const presence = usePresence(run, attempt);
  const points = (
    <>
      <Remarks attempt={attempt} reading={reading} />
      <Remarks attempt={attempt} reading={reading} list="not_run" />
      <Remarks attempt={attempt} reading={reading} list="edited_tests" />
      <Fixed attempt={attempt} />
      <Checks attempt={attempt} />
      {Object.entries({ Audit: attempt.audit, Review: attempt.review }).map(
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
      {attempt.summary && <Point label="Agent" tone="plain" message={attempt.summary} />}
      {attempt.note && <Point label="Sent back" tone="plain" message={attempt.note} />}
    </>
  );
  const findings = { marked: reading.query.data && countMarked(attempt, reading.remarks), presence };
  return <Card {...{ run, attempt, findings, points }}>{children}</Card>;
}

export function Verdict({ attempt, ...rest }: VerdictProps) {
  return attempt ? <CardOfAttempt attempt={attempt} {...rest} /> : <Card findings={{}} {...rest} />;
}
