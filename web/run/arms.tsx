import { remarkOn, WHY_IT_WON } from "../../src/core/tournament.js";
import type { Run } from "../api/types.js";
import { Badge, Prose } from "../parts/basics.js";
import { VERDICTS } from "../words.js";
import { Tally } from "./verdict.js";

export function Arms({ run: { tournament } }: { run: Run }) {
  if (!tournament) return null;
  const { arms, winner, decided_by } = tournament;
  return (
    <section className="group">
      <h2>{winner && decided_by ? `${winner} wins: ${WHY_IT_WON[decided_by]}` : "No arm has won"}</h2>
      <ul className="card rows" aria-label="Arms">
        {arms.map((arm) => (
          <li key={arm.name} className="row">
            <span className="row-text">
              <strong className="code">{arm.name}</strong>
              <small>
                <Prose text={remarkOn(arm)} />
              </small>
            </span>
            <Tally tests={arm.tests} />
            <Badge {...(arm.verdict ? VERDICTS[arm.verdict] : { label: "No patch", tone: "plain" })} />
          </li>
        ))}
      </ul>
    </section>
  );
}
