import type { RunView } from "../../app/views.js";
import { firstLine, listed } from "../../core/text.js";
import { inert, paint, table } from "../terminal.js";

type TournamentView = NonNullable<RunView["tournament"]>;

const RULES: Record<NonNullable<TournamentView["decided_by"]>, string> = {
  "only-pass": "it is the only patch that passes",
  "fixed-tests": "it fixes the most of the base's failing tests",
  "cross-tests": "it fails the fewest of the other arms' new tests",
  "shows-fix": "its own test shows a fix",
  size: "tests do not set the best apart, and it is the smallest",
  order: "neither tests nor size set the best apart, and it came first",
};

function remarkOn({ failure, same_as, reasons, cross_failures }: TournamentView["arms"][number]): string {
  if (same_as) return `the same patch as ${same_as}`;
  if (cross_failures?.length) return `fails ${listed(cross_failures, 2)}`;
  return firstLine(failure ?? reasons[0]?.message ?? "", 100);
}

export function renderTournament({ arms, winner, decided_by }: TournamentView): string {
  const rows = arms.map((arm) => [
    inert(arm.name),
    arm.verdict ?? "no patch",
    String(arm.tests?.fixed.length ?? ""),
    String(arm.size ?? ""),
    paint("dim", inert(remarkOn(arm))),
  ]);
  const outcome =
    winner && decided_by ? `${paint("bold", inert(winner))} wins: ${RULES[decided_by]}.` : "No arm has won.";
  return `${table([["ARM", "VERDICT", "FIXED", "LINES", ""], ...rows])}\n${outcome}`;
}
