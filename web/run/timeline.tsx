import type { Verdict } from "../../src/core/proof.js";
import { statusOf } from "../../src/core/status.js";
import { useEvents } from "../api/queries.js";
import type { Run, RunEvent } from "../api/types.js";
import { dollars, duration } from "../format.js";
import { STATUSES, STEPS, type Tone, VERDICTS } from "../words.js";

/** A step that was quicker than this, and has nothing to tell, is left out. */
const NOTABLE_SECONDS = 0.1;

const DEEDS: Record<string, string> = {
  approved: "Approved",
  "changes-requested": "Changes asked for",
  paused: "Paused",
  resumed: "Resumed",
  "rolled-back": "Rolled back",
};

interface Facts {
  to?: Run["state"];
  verdict?: Verdict;
  spent?: Run["spent"];
}

/** Each move starts a step. The move after it tells how that step ended, and what it used. */
function stepsOf(events: readonly RunEvent[]) {
  const moves = events.filter(({ data }) => data.to);
  return moves.flatMap(({ seq, at, data }, index) => {
    const [{ to: state = "CREATED" }, next] = [data as Facts, moves[index + 1]];
    const { verdict, spent }: Facts = next?.data ?? {};
    const status = statusOf(state);
    const seconds = next && (Date.parse(next.at) - Date.parse(at)) / 1000;
    if (status === "running" && !verdict && !spent?.cost_usd && (seconds ?? Infinity) < NOTABLE_SECONDS) return [];
    const outcome = verdict ? VERDICTS[verdict].label : DEEDS[next?.type ?? ""];
    const tone: Tone = verdict ? VERDICTS[verdict].tone : next ? "plain" : STATUSES[status].tone;
    return [{ seq, at, state, seconds, outcome, tone, cost: spent?.cost_usd }];
  });
}

export function Timeline({ run }: { run: Run }) {
  const { events, progress } = useEvents(run.run_id);
  const totals = { Work: duration(run.spent.seconds), Cost: dollars(run.spent.cost_usd), Score: run.score ?? "–" };
  return (
    <aside className="timeline" aria-label="Timeline">
      <dl className="card">
        {Object.entries(totals).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <ol>
        {stepsOf(events).map(({ seq, at, state, seconds, outcome, tone, cost }) => (
          <li key={seq} className={tone} title={new Date(at).toLocaleString()}>
            <span>
              {STEPS[state]}
              {outcome && <small className={tone}>{outcome}</small>}
              {tone === "busy" && <small>{progress}</small>}
            </span>
            <small>
              {[cost && dollars(cost), seconds !== undefined && duration(seconds)].filter(Boolean).join(" · ")}
            </small>
          </li>
        ))}
      </ol>
    </aside>
  );
}
