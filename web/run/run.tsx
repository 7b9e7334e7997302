import { memo, useState } from "react";
import { Link, useLocation } from "wouter";
import { firstLine } from "../../src/core/text.js";
import { useRun } from "../api/queries.js";
import type { Attempt, Run } from "../api/types.js";
import { Diff } from "../diff/diff.js";
import { DraftName, draftName } from "../diff/draft.js";
import { sourceOf, useReading } from "../diff/reading.js";
import { folderName } from "../format.js";
import { Badge, Choice, Heading, Loaded, Time } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { STATUSES, titleOf } from "../words.js";
import { Decisions } from "./decisions.js";
import { DraftBar } from "./draft-bar.js";
import { Logs } from "./logs.js";
import { Plan } from "./plan.js";
import { Arms, Attempts } from "./side-by-side.js";
import { Tests } from "./tests.js";
import { Timeline } from "./timeline.js";
import { Verdict } from "./verdict.js";

const TITLE_LENGTH = 140;

const TABS = { changes: "Changes", tests: "Tests", attempts: "Attempts", arms: "Arms", logs: "Logs", plan: "Plan" };

function Title({ run }: { run: Run }) {
  const title = firstLine(titleOf(run), TITLE_LENGTH);
  return (
    <div className="run-title">
      <Heading title={title} />
      <p className="facts">
        <Badge label={STATUSES[run.status].label} tone="plain" />
        <span title={run.repository}>{folderName(run.repository)}</span>
        <span>
          base <code>{run.base_commit.slice(0, 8)}</code>
        </span>
        <span>
          run <code>{run.run_id.slice(0, 8)}</code>
        </span>
        {run.agent && <span>by {run.agent}</span>}
        <Time at={run.created_at} />
      </p>
      {title !== titleOf(run) && (
        <details className="task">
          <summary>The whole task</summary>
          <p>{run.task}</p>
        </details>
      )}
    </div>
  );
}

const Changes = memo(({ attempt }: { attempt: Attempt }) => (
  <DraftName value={draftName(attempt)}>
    <Diff reading={useReading(sourceOf(attempt))} />
  </DraftName>
));

function Evidence({ run, attempt, tab, show }: { run: Run; attempt: Attempt; tab: string; show(n: number): void }) {
  const [, go] = useLocation();
  const isEmpty: Record<string, boolean> = {
    plan: !run.plan,
    attempts: run.attempts.length < 2,
    arms: !run.tournament,
  };
  const tabs = Object.entries(TABS).filter(([name]) => !isEmpty[name]);
  const current = tabs.some(([name]) => name === tab) ? tab : "changes";
  const numbers = run.attempts.map(
    ({ number }) => [number, number === attempt.number ? `Attempt ${number}` : `${number}`] as const,
  );
  const open = (number: number) => {
    show(number);
    go(`/runs/${run.run_id}/changes`, { replace: true });
  };
  return (
    <>
      <div className="tabs">
        <nav aria-label="Evidence">
          {tabs.map(([name, label]) => (
            <Link
              key={name}
              href={`/runs/${run.run_id}/${name}`}
              replace
              aria-current={name === current ? "page" : undefined}
            >
              {label}
            </Link>
          ))}
        </nav>
        {numbers.length > 1 && <Choice label="Attempt" value={attempt.number} options={numbers} onChange={show} />}
      </div>
      {current === "changes" && <Changes key={attempt.number} attempt={attempt} />}
      {current === "tests" && <Tests key={attempt.number} attempt={attempt} />}
      {current === "attempts" && <Attempts run={run} open={open} />}
      {current === "arms" && <Arms run={run} />}
      {current === "logs" && <Logs attempt={attempt} />}
      {current === "plan" && <Plan run={run} />}
      <DraftBar run={run} attempt={attempt} />
    </>
  );
}

function Review({ run, tab }: { run: Run; tab: string }) {
  // The patch on show never changes by itself: a click must decide on what the person has read.
  const [shown, show] = useState<number>();
  const latest = run.attempts.at(-1);
  if (shown === undefined && latest) show(latest.number);
  const attempt = run.attempts.find(({ number }) => number === shown) ?? latest;
  return (
    <div className="run">
      <Title run={run} />
      <div className="stack run-main">
        <Verdict run={run} attempt={attempt}>
          {latest && attempt !== latest ? (
            <footer className="decisions" role="status">
              <Button onClick={() => show(latest.number)}>Show attempt {latest.number}</Button>
              <span>There is a newer patch. Read it before you decide.</span>
            </footer>
          ) : (
            <Decisions key={attempt?.number} run={run} attempt={attempt} />
          )}
        </Verdict>
        {attempt ? <Evidence run={run} attempt={attempt} tab={tab} show={show} /> : <Plan run={run} />}
      </div>
      <Timeline run={run} />
    </div>
  );
}

export function RunView({ id, tab = "changes" }: { id: string; tab?: string }) {
  return <Loaded query={useRun(id)}>{(run) => <Review key={run.run_id} run={run} tab={tab} />}</Loaded>;
}
