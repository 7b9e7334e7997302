import { type Command, Option } from "commander";
import type { App } from "../../app/app.js";
import type { PullRequest } from "../../app/github/pull-proof.js";
import type { Verified, VerifyRequest } from "../../app/proofs/verify.js";
import type { AttemptView } from "../../app/runs/views.js";
import { EXIT_USAGE, UserError } from "../../core/errors.js";
import { GROUPS } from "../groups.js";
import { readInput } from "../input.js";
import { collect, readProofFlags, type SharedFlags, withProofFlags } from "../options.js";
import { renderRanking } from "../render/ranking.js";
import { FORMATS, type Format, showVerdict } from "../report.js";
import { inSession, type Session } from "../session.js";
import { printError } from "../terminal.js";

interface VerifyFlags extends SharedFlags {
  patch?: string[];
  pr?: string[];
  staged?: boolean;
  base?: string;
  merge?: boolean;
  comment?: boolean;
  accept?: string;
  format?: Format;
}

const github = () => import("../../app/github/pull-proof.js");

/** The verdict is already printed, so a failure here is only told, and never hides the verdict's exit code. */
async function comment(app: App, pull: PullRequest, attempt: AttemptView): Promise<void> {
  const { markdownReport } = await import("../../reports/markdown.js");
  try {
    app.progress(`Posted ${await (await github()).commentOnPull(app, pull, markdownReport(attempt))}`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    printError(error.notice);
    process.exitCode ||= EXIT_USAGE;
  }
}

async function requestsOf(app: App, revisions: readonly string[], flags: VerifyFlags): Promise<VerifyRequest[]> {
  const { patch: files = [], pr: pulls = [], base, merge, staged, allowWrite, accept } = flags;
  if (flags.comment && pulls.length === 0)
    throw new UserError("bad-usage", "--comment needs a pull request.", "Name one with --pr.");
  if ([revisions, files, pulls].filter(({ length }) => length > 0).length > 1)
    throw new UserError(
      "bad-usage",
      "More than one patch was named, of different kinds.",
      "Give revisions, or patches, or pull requests.",
    );
  const sources: VerifyRequest[] = revisions.map((revision) => ({ revision }));
  for (const file of files) sources.push({ patch: await readInput(file), title: file === "-" ? undefined : file });
  for (const name of pulls) sources.push({ pull: await (await github()).findPull(app, name, flags.comment) });
  const shared = { base, merge, staged, allowWrite, accept, proof: await readProofFlags(app, flags) };
  return (sources.length > 0 ? sources : [{}]).map((source) => ({ ...shared, ...source }));
}

async function runVerify(session: Session, revisions: string[], flags: VerifyFlags): Promise<void> {
  const { app } = session;
  const [{ verify }, { bestFirst }] = await Promise.all([
    import("../../app/proofs/verify.js"),
    import("../../app/proofs/ranking.js"),
  ]);
  const requests = await requestsOf(app, revisions, flags);
  if (requests.length > 1 && (flags.format === "markdown" || flags.format === "sarif"))
    throw new UserError(
      "bad-usage",
      `--format ${flags.format} reports on one patch.`,
      "Leave it out, or name one patch.",
    );
  const results: (Verified & { pull?: PullRequest })[] = [];
  // One after another, so that the first leaves its baseline for the rest.
  for (const request of requests) results.push({ ...(await verify(app, request)), pull: request.pull });
  const ranked = bestFirst(results);
  const [best] = ranked;
  if (best && ranked.length === 1) await showVerdict(session, best.run, flags.format);
  else {
    const all = { results: ranked.map(({ run, attempt }) => ({ task: run.task, ...attempt })) };
    await session.show(all, () => (flags.format === "json" ? JSON.stringify(all, null, 2) : renderRanking(ranked)));
  }
  process.exitCode = best?.run.exit_code;
  for (const { pull, attempt } of results) if (pull && flags.comment) await comment(app, pull, attempt);
}

export function addVerifyCommand(program: Command): void {
  const command = program
    .command("verify")
    .helpGroup(GROUPS.main)
    .description("judge a patch: uncommitted changes, a commit, a range, a file or a pull request")
    .argument("[revision...]", "a commit, or a range A..B; several are ranked")
    .option("--patch <file>", "a patch against HEAD, or - for stdin (repeatable)", collect)
    .addOption(
      new Option("--pr <number|url>", "a GitHub pull request, against its merge base (repeatable)")
        .argParser(collect)
        .conflicts("patch"),
    )
    .option("--staged", "what a commit would hold")
    .option("--base <revision>", "judge from the merge base with this branch; with --patch, the patch's base")
    .option("--merge", "judge what merging into --base, or into a range's start, would give")
    .option("--comment", "post the report on that pull request")
    .option("--accept <sha256>", "settle NEEDS_REVIEW for exactly this patch")
    .addOption(new Option("--format <name>", "how to print the verdict").choices(FORMATS));
  withProofFlags(command).action((revisions: string[], flags: VerifyFlags) =>
    inSession(command, (session) => runVerify(session, revisions, flags)),
  );
}
