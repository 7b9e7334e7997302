import type { Attempt, Run } from "../api/types.js";
import { Diff } from "../diff/diff.js";
import { dollars, duration } from "../format.js";
import { Badge, Prose } from "../parts/basics.js";
import { VERDICTS } from "../words.js";
import { Tally } from "./verdict.js";

function Column({ attempt, open }: { attempt: Attempt; open(number: number): void }) {
  const { number, verdict, score, spent, summary, reasons, note } = attempt;
  return (
    <li className="attempt">
      <div className="card stack">
        <h3>
          <button type="button" className="link" onClick={() => open(number)}>
            Attempt {number}
          </button>
          <Badge {...(verdict ? VERDICTS[verdict] : { label: "Not run", tone: "plain" })} />
        </h3>
        <p className="facts">
          {score !== null && <span>score {score}</span>}
          {spent && <span>{duration(spent.seconds)}</span>}
          {spent && <span>{dollars(spent.cost_usd)}</span>}
        </p>
        <Tally tests={attempt.tests} />
        {[reasons[0]?.message, note && `Sent back: ${note}`, summary].map(
          (text) =>
            text && (
              <p key={text} className={text === summary ? "muted" : undefined}>
                <Prose text={text} />
              </p>
            ),
        )}
      </div>
      <div className="stack">
        <Diff attempt={attempt} isCompact />
      </div>
    </li>
  );
}

export function Attempts({ run, open }: { run: Run; open(number: number): void }) {
  return (
    <ol className="attempts">
      {run.attempts.map((attempt) => (
        <Column key={attempt.number} attempt={attempt} open={open} />
      ))}
    </ol>
  );
}
