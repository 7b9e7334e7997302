import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { firstLine } from "../../src/core/text.js";
import { get } from "../api/client.js";
import { LIVE, useRuns } from "../api/queries.js";
import type { Run, RunPage } from "../api/types.js";
import { folderName } from "../format.js";
import { Badge, Empty, Failure, Heading, Mark, Time } from "../parts/basics.js";
import { Icon } from "../parts/icon.js";
import { STATUSES, STEPS, VERDICTS } from "../words.js";

function waitsForPerson({ state, approved_at, fake }: Run): boolean {
  if (state === "READY_FOR_HUMAN_REVIEW") return !approved_at && !fake;
  return state === "AWAITING_APPROVAL" || state === "PAUSED_HUMAN_DECISION";
}

function Row({ run }: { run: Run }) {
  const { verdict, number = 0 } = run.attempts.at(-1) ?? {};
  const status = STATUSES[run.status];
  const isTold = run.status === "running" || run.status === "paused" || run.status === "passed";
  return (
    <li>
      <Link href={`/runs/${run.run_id}`} className="row">
        <Mark tone={status.tone} />
        <span className="row-text">
          <strong>{firstLine(run.task)}</strong>
          <span className="facts">
            <span>{folderName(run.repository)}</span>
            <span>{isTold ? STEPS[run.state] : status.label}</span>
            {number > 1 && <span>attempt {number}</span>}
            <Time at={run.updated_at} />
          </span>
        </span>
        {verdict && <Badge {...VERDICTS[verdict]} />}
      </Link>
    </li>
  );
}

function Group({
  title,
  runs,
  aside,
  children,
}: {
  title: string;
  runs: Run[];
  aside?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="group" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside ?? (runs.length > 0 && <span className="count">{runs.length}</span>)}
      </header>
      {runs.length === 0 ? (
        children
      ) : (
        <ul className="card rows">
          {runs.map((run) => (
            <Row key={run.run_id} run={run} />
          ))}
        </ul>
      )}
    </section>
  );
}

function History({ shownAbove }: { shownAbove: Run[] }) {
  const [status, setStatus] = useState("");
  const history = useInfiniteQuery({
    ...LIVE,
    queryKey: ["history", status],
    initialPageParam: "",
    queryFn: ({ pageParam }) =>
      get<RunPage>(`/runs?limit=30${status && `&status=${status}`}${pageParam && `&before=${pageParam}`}`),
    getNextPageParam: ({ next }) => next,
  });
  const hidden = new Set(status ? [] : shownAbove.map(({ run_id }) => run_id));
  const runs = history.data?.pages.flatMap((page) => page.runs).filter(({ run_id }) => !hidden.has(run_id)) ?? [];
  const filter = (
    <select aria-label="Status" value={status} onChange={({ target }) => setStatus(target.value)}>
      <option value="">Any status</option>
      {Object.entries(STATUSES).map(([value, { label }]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  return (
    <>
      <Group title="Earlier" runs={runs} aside={filter}>
        {history.data && <Empty title={status ? "No run has this status." : "No earlier runs."} />}
      </Group>
      {history.hasNextPage && (
        <button type="button" className="button more" onClick={() => history.fetchNextPage()}>
          Show older runs
        </button>
      )}
    </>
  );
}

export function Inbox() {
  const open = useRuns("status=awaiting_approval&status=paused&status=running&limit=200");
  // A passed `verify` has had its answer. A task's patch still has to be taken or left.
  const passed = useRuns("status=passed&kind=do&limit=200");
  const unfinished = open.data?.runs ?? [];
  const waiting = [...unfinished, ...(passed.data?.runs ?? [])].filter(waitsForPerson);
  const working = unfinished.filter((run) => !waitsForPerson(run));
  return (
    <div className="page">
      <Heading title="Inbox">
        <Link href="/new" className="button primary">
          <Icon name="plus" />
          New run
        </Link>
      </Heading>
      <Failure error={open.error} />
      {open.data && (
        <>
          <Group title="Waiting for you" runs={waiting}>
            <Empty title="Nothing waits for you.">
              <span>
                Runs appear here as they happen, also those of <code>repopilot do</code> and{" "}
                <code>repopilot verify</code>.
              </span>
            </Empty>
          </Group>
          {working.length > 0 && <Group title="Under way" runs={working} />}
          <History shownAbove={[...waiting, ...working]} />
        </>
      )}
    </div>
  );
}
