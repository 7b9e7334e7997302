// How a runner ended is evidence too: a coverage gate or a crash at exit blames no test.
import type { StepEnding } from "../../core/evidence.js";
import { endOfLog } from "../../core/text.js";
import { notices, type Rule, type Sorted } from "./findings.js";

interface Change {
  command: string;
  before?: StepEnding;
  after: StepEnding;
}

/** The shell's code for a process that a signal ended. */
const isSignal = (code: number) => code > 128 && code < 160;

function changesOf({ evidence: { plan, suites }, whole }: Sorted, suite = whole): Change[] {
  const isAlone = plan?.steps.filter(({ kind }) => kind === "per-test" || kind === "exit-code").length === 1;
  return (suite.endings ?? []).map((after) => {
    const step = plan?.steps[after.step];
    return {
      command: step && !isAlone ? `\`${step.command}\`${step.folder && ` in ${step.folder}`}` : "The test command",
      before: suites.baseline.endings?.find((each) => each.step === after.step),
      after,
    };
  });
}

function isBroken({ before, after }: Change): boolean {
  return (
    after.kind === "unexplained" &&
    (before?.kind === "clean" || (isSignal(after.exit_code) && before?.exit_code !== after.exit_code))
  );
}

const sentenceOf = ({ command, before, after }: Change) =>
  `${command} ${before ? `exits ${before.exit_code}` : "does not run"} on the base and ${before ? "" : "exits "}${after.exit_code} with the patch, and no test accounts for that.\n${after.output ?? ""}`.trim();

/** The steps that the patch turns red without a broken test to show for it. */
export function brokenCommands(sorted: Sorted): string[] {
  const { evidence, whole, compared } = sorted;
  if (whole.exit_code_only) {
    const turnsRed = evidence.suites.baseline.exit_code === 0 && whole.exit_code !== 0;
    return turnsRed
      ? [`The test command exits 0 on the base and ${whole.exit_code} with the patch.\n${endOfLog(whole.log)}`]
      : [];
  }
  // A test that two steps run has its worse outcome, so one step's old failure may hide another's new one.
  const isUnanswered = ({ before, after }: Change) =>
    before?.kind === "clean" && after.kind === "failures" && !compared.some(({ kind }) => kind === "broken");
  const ranNothing = whole.tests.length === 0;
  return changesOf(sorted)
    .filter((change) => (isBroken(change) && !ranNothing) || isUnanswered(change))
    .map(sentenceOf);
}

const isOld = ({ before, after }: Change) => before?.kind === "unexplained" && before.exit_code === after.exit_code;
const unexplained = (sorted: Sorted) =>
  changesOf(sorted).filter((change) => change.after.kind === "unexplained" && !isBroken(change));

/** The base failed in another way, so nobody knows whether it would have failed in this one. */
const stillFailing: Rule = (sorted) =>
  notices(
    "command-still-fails",
    unexplained(sorted)
      .filter((change) => !isOld(change))
      .map(sentenceOf),
    "See whether the patch is the cause. If not, settle it with `repopilot approve`.",
  );

/** A step that only the patch's own tests get through. Coverage may rightly fall without the tests that it brings. */
const rewrittenSteps: Rule = (sorted) =>
  notices(
    "rewritten-tests",
    changesOf(sorted, sorted.evidence.suites.frozen)
      .filter(({ before, after }) => after.kind === "unexplained" && before?.kind !== "unexplained")
      .filter(({ after }) => sorted.evidence.suites.proposed && !/coverage/i.test(after.output ?? ""))
      .map(({ command, after }) =>
        `${command} exits ${after.exit_code} with the patch's source and the base's tests.\n${after.output ?? ""}`.trim(),
      ),
    "If that is meant, settle it with `repopilot approve`, or with --accept in CI.",
  );

export const maskedEndings: Rule = (sorted) => [...stillFailing(sorted), ...rewrittenSteps(sorted)];

export const endingsOnBothSides: Rule = (sorted) =>
  notices(
    "command-fails-on-base",
    unexplained(sorted).filter(isOld).map(sentenceOf),
    "Whatever fails there says nothing about the patch until it passes on the base.",
  );
