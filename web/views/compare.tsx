import { Link } from "wouter";
import { firstLine } from "../../src/core/text.js";
import { useRun } from "../api/queries.js";
import { Failure, Heading } from "../parts/basics.js";
import { AttemptColumn, Columns } from "../run/side-by-side.js";
import { titleOf } from "../words.js";

function RunColumn({ id }: { id: string }) {
  const { data: run, error } = useRun(id);
  if (!run)
    return (
      <li className="attempt">
        <Failure error={error} />
      </li>
    );
  const title = (
    <Link className="link" href={`/runs/${id}`}>
      {firstLine(titleOf(run), 80)}
    </Link>
  );
  return <AttemptColumn run={run} attempt={run.attempts.at(-1)} title={title} />;
}

export function Compare({ ids }: { ids: string[] }) {
  return (
    <div className="stack">
      <Heading title="Side by side" />
      <Columns label="Runs">
        {ids.map((id) => (
          <RunColumn key={id} id={id} />
        ))}
      </Columns>
    </div>
  );
}
