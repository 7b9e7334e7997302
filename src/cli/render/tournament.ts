import type { RunView } from "../../app/runs/views.js";
import { describeDifference } from "../../core/deep-findings.js";
import { remarkOn, WHY_IT_WON } from "../../core/tournament.js";
import { inert, paint, table } from "../terminal.js";

type TournamentView = NonNullable<RunView["tournament"]>;

export function renderTournament({ arms, winner, decided_by }: TournamentView): string {
  const rows = arms.map((arm) => [
    inert(arm.name),
    arm.verdict ?? "no patch",
    String(arm.tests?.fixed.length ?? ""),
    String(arm.size ?? ""),
    paint("dim", inert(remarkOn(arm))),
  ]);
  const outcome =
    winner && decided_by ? `${paint("bold", inert(winner))} wins: ${WHY_IT_WON[decided_by]}.` : "No arm has won.";
  const disagreements = arms.flatMap(({ name, differences = [] }) =>
    differences.map((each) => inert(`${name} disagrees with the winner: ${describeDifference(each)}`)),
  );
  return [table([["ARM", "VERDICT", "FIXED", "LINES", ""], ...rows]), outcome, ...disagreements].join("\n");
}
