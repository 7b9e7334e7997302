import { listed, plural } from "../../core/text.js";
import { failureNotices } from "./causes.js";
import { about, idsOf, type Rule } from "./findings.js";

const SETTLE = "If that is meant, settle it with `repopilot approve`, or with --accept in CI.";

const tests = (predicate: string) => (ids: readonly string[]) =>
  `${plural(ids.length, "test")} ${predicate}: ${listed(ids)}.`;

export const rewrittenTests: Rule = ({ of, inspection }) =>
  failureNotices(
    "rewritten-tests",
    of("rewritten"),
    "changed or dropped that would otherwise fail",
    SETTLE,
    inspection.diffs,
  );

/** What tests cannot settle. */
export const unsettled: Rule = (sorted) => {
  const { inspection, evidence, of, lacking, madeFlaky } = sorted;
  return [
    ...inspection.doubts,
    ...about(
      "configuration-changed",
      (evidence.checks ?? []).filter(({ is_dropped }) => is_dropped).map(({ command }) => `\`${command}\``),
      (commands) => `The patch takes ${listed(commands)} out of the test command, where it would now fail.`,
      SETTLE,
    ),
    ...about(
      "needs-dependencies",
      idsOf(lacking),
      tests(`cannot run without ${listed(inspection.uninstalled)}`),
      "If you trust them, run again with --allow-new-dependencies.",
    ),
    ...rewrittenTests(sorted),
    ...failureNotices(
      "never-ran",
      of("never_ran"),
      "that could not run on the base, and now failing",
      "Nobody knows what they did before the patch. Make them pass, or settle it with `repopilot approve`.",
    ),
    ...about(
      "removed-tests",
      [...idsOf(of("removed")).filter((id) => !inspection.edited.kept.includes(id)), ...idsOf(of("vanished"))],
      tests("removed"),
      SETTLE,
    ),
    ...about("newly-skipped", idsOf(of("skipped")), tests("newly skipped"), SETTLE),
    ...about(
      "made-flaky",
      idsOf(madeFlaky),
      tests("made flaky"),
      "It is steady on the base. Look for a race or a random choice in the patch.",
    ),
  ];
};
