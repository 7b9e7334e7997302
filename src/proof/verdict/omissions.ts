import type { Omission } from "../../core/evidence.js";
import { firstLine } from "../../core/text.js";
import type { Sorted } from "./findings.js";

/** What the plan left out, and what it meant to run and could not. */
export function omissionsOf({ evidence: { plan, checks = [], left_out }, whole, unstartable, of }: Sorted): Omission[] {
  const notInstalled = (output = "") =>
    `Its program is not installed: ${firstLine(output.trim().split("\n").at(-1) ?? "")}`;
  return [
    ...(left_out ? [left_out] : []),
    ...(plan?.omissions ?? []),
    ...unstartable.map(({ id, failure }) => ({ what: id, why: notInstalled(failure?.message), is_test: true })),
    ...checks
      .filter(({ is_missing }) => is_missing)
      .map(({ command, log }) => ({ what: command, why: notInstalled(log), is_test: true })),
    // A patch that does not compile has a better explanation.
    ...(of("broken").length === 0 ? (whole.uncompiled ?? []) : []).map((what) => ({
      what,
      why: "The patch changes it, and no test step compiles it.",
      is_test: true,
    })),
  ];
}
