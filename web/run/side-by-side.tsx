// Patches in columns: a run's attempts, a tournament's arms, or the last patches of several runs.
import type { ReactNode } from "react";
import { remarkOn, WHY_IT_WON } from "../../src/core/tournament.js";
import type { Attempt, Run } from "../api/types.js";
import { Diff } from "../diff/diff.js";
import { type PatchSource, sourceOf, useReading } from "../diff/reading.js";
import { dollars, duration } from "../format.js";
import { Badge, Prose } from "../parts/basics.js";
import { VERDICTS, type Wording } from "../words.js";
import { useListedStanding } from "./listed-standing.js";
import { Tally } from "./verdict.js";

interface ColumnProps extends Pick<Attempt, "tests"> {
  title: ReactNode;
  wording: Wording;
  source?: PatchSource;
  facts?: (string | false | undefined)[];
  texts: (string | undefined)[];
}

function Patch({ source }: { source: PatchSource }) {
  return <Diff reading={useReading(source)} isCompact />;
}

function Column({ title, wording, source, tests, facts = [], texts }: ColumnProps) {
  return (
    <li className="attempt">
      <div className="card stack">
        <h2>
          {title}
          <Badge {...wording} />
        </h2>
        <p className="facts">{facts.map((fact) => fact && <span key={fact}>{fact}</span>)}</p>
        <Tally tests={tests} />
        {texts.map(
          (text) =>
            text && (
              <p key={text}>
                <Prose text={text} />
              </p>
            ),
        )}
      </div>
      <div className="stack">{source && <Patch source={source} />}</div>
    </li>
  );
}

export function Columns({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ol className="attempts" aria-label={label}>
      {children}
    </ol>
  );
}

export function AttemptColumn({ run, attempt, title }: { run: Run; attempt?: Attempt; title: ReactNode }) {
  const { score = null, spent, summary, reasons, note, tests = null } = attempt ?? {};
  const standing = useListedStanding(run, attempt);
  return (
    <Column
      title={title}
      wording={standing}
      source={attempt && sourceOf(attempt)}
      tests={tests}
      facts={[score !== null && `score ${score}`, spent && duration(spent.seconds), spent && dollars(spent.cost_usd)]}
      texts={[reasons?.[0]?.message, note && `Sent back: ${note}`, summary]}
    />
  );
}

export function Attempts({ run, open }: { run: Run; open(number: number): void }) {
  return (
    <Columns label="Attempts">
      {run.attempts.map((attempt) => {
        const title = (
          <button type="button" className="link" onClick={() => open(attempt.number)}>
            Attempt {attempt.number}
          </button>
        );
        return <AttemptColumn key={attempt.number} {...{ run, attempt, title }} />;
      })}
    </Columns>
  );
}

export function Arms({ run: { run_id, tournament } }: { run: Run }) {
  if (!tournament) return null;
  const { arms, winner, decided_by } = tournament;
  return (
    <section className="group">
      <h2>{winner && decided_by ? `${winner} wins: ${WHY_IT_WON[decided_by]}` : "No arm has won"}</h2>
      <Columns label="Arms">
        {arms.map((arm, index) => {
          const source = { name: `arm-${index + 1}`, url: `/runs/${run_id}/diff?arm=${index + 1}`, judged: arm };
          return (
            <Column
              key={arm.name}
              title={<span className="code">{arm.name}</span>}
              wording={arm.verdict ? VERDICTS[arm.verdict] : { label: "No patch", tone: "plain" }}
              source={arm.patch_sha256 ? source : undefined}
              tests={arm.tests}
              texts={[remarkOn(arm)]}
            />
          );
        })}
      </Columns>
    </section>
  );
}
