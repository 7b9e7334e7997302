import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { counted } from "../../src/core/collections.js";
import { firstLine, listed } from "../../src/core/text.js";
import { get } from "../api/client.js";
import { LIVE, useRunRepositories, useRuns } from "../api/queries.js";
import type { Attempt, Run, RunPage } from "../api/types.js";
import { folderName } from "../format.js";
import { Badge, Empty, Heading, Loaded, Mark, Time } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { Icon } from "../parts/icon.js";
import { useListedStanding } from "../run/listed-standing.js";
import { useKept } from "../tab-state.js";
import { STATUSES, STEPS, titleOf } from "../words.js";

function waitsForPerson({ state, approved_at, fake }: Run): boolean {
  if (state === "READY_FOR_HUMAN_REVIEW") return !approved_at && !fake;
  return state === "AWAITING_APPROVAL" || state === "PAUSED_HUMAN_DECISION";
}

const useCompared = () => useKept<string[]>("inbox.compared", []);

function changesOf({ changed_files, tests }: Attempt): string {
  const fixed = tests?.fixed.slice(0, 2).map((id) => id.split("::").at(-1)) ?? [];
  const more = (tests?.fixed.length ?? 0) - fixed.length;
  const fixes = fixed.length > 0 && `fixes ${fixed.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
  return [listed(changed_files), fixes].filter(Boolean).join(" · ");
}

function Row({ run }: { run: Run }) {
  const [compared, setCompared] = useCompared();
  const [attempt, title] = [run.attempts.at(-1), firstLine(titleOf(run))];
  const standing = useListedStanding(run, attempt);
  const others = compared.filter((id) => id !== run.run_id);
  return (
    <li className="listed-run">
      <Link href={`/runs/${run.run_id}`} className="row">
        <Mark tone={standing.tone} />
        <span className="row-text">
          <strong>{title}</strong>
          {attempt && <span className="changes">{changesOf(attempt)}</span>}
          <span className="facts">
            <span>{folderName(run.repository)}</span>
            {STEPS[run.state] !== standing.label && <span>{STEPS[run.state]}</span>}
            {run.attempts.length > 1 && <span>attempt {run.attempts.length}</span>}
            <Time at={run.updated_at} />
          </span>
        </span>
        <Badge {...standing} />
      </Link>
      <input
        type="checkbox"
        aria-label={`Compare: ${title}`}
        title="Compare"
        checked={others.length < compared.length}
        onChange={({ target }) => setCompared(target.checked ? [...others, run.run_id] : others)}
      />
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

function History({ shownAbove, scope }: { shownAbove: Run[]; scope: string }) {
  const [status, setStatus] = useKept("inbox.status", "");
  const history = useInfiniteQuery({
    ...LIVE,
    queryKey: ["history", status, scope],
    initialPageParam: "",
    queryFn: ({ pageParam }) =>
      get<RunPage>(`/runs?limit=30${scope}${status && `&status=${status}`}${pageParam && `&before=${pageParam}`}`),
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
      {(history.hasNextPage || (history.data?.pages.length ?? 0) > 1) && (
        <Button className="button more" isOff={!history.hasNextPage} onClick={() => history.fetchNextPage()}>
          {history.hasNextPage ? "Show older runs" : "That is all"}
        </Button>
      )}
    </>
  );
}

function RepositoryFilter({ value, onChange }: { value: string; onChange(id: string): void }) {
  const repositories = useRunRepositories().data?.repositories ?? [];
  if (repositories.length < 2 && !value) return null;
  const names = counted(repositories.map(({ path }) => folderName(path)));
  return (
    <select aria-label="Repository" value={value} onChange={({ target }) => onChange(target.value)}>
      <option value="">Every repository</option>
      {repositories.map(({ id, path }) => (
        <option key={id} value={id}>
          {names.get(folderName(path)) === 1 ? folderName(path) : path}
        </option>
      ))}
    </select>
  );
}

function CompareBar() {
  const [compared, setCompared] = useCompared();
  if (compared.length === 0) return null;
  return (
    <section className="card draft-bar" aria-label="Comparison">
      <div>
        <span>{compared.length === 1 ? "Tick another run to compare this one with." : `${compared.length} runs`}</span>
        <Button onClick={() => setCompared([])}>Clear</Button>
        <Link className="button primary" href={`/compare/${compared.join()}`}>
          Show side by side
        </Link>
      </div>
    </section>
  );
}

export function Inbox() {
  const [repository, setRepository] = useKept("inbox.repository", "");
  const scope = repository && `&repository_id=${repository}`;
  const open = useRuns(`status=awaiting_approval&status=paused&status=running&limit=200${scope}`);
  // A passed `verify` has had its answer. A task's patch still has to be taken or left.
  const passed = useRuns(`status=passed&kind=do&limit=200${scope}`);
  const unfinished = open.data?.runs ?? [];
  const waiting = [...unfinished, ...(passed.data?.runs ?? [])].filter(waitsForPerson);
  const working = unfinished.filter((run) => !waitsForPerson(run));
  return (
    <div className="page">
      <Heading title="Inbox">
        <RepositoryFilter value={repository} onChange={setRepository} />
        <Link href="/new" className="button primary">
          <Icon name="plus" />
          New run
        </Link>
      </Heading>
      <Loaded query={open}>
        {() => (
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
            <History shownAbove={[...waiting, ...working]} scope={scope} />
          </>
        )}
      </Loaded>
      <CompareBar />
    </div>
  );
}
