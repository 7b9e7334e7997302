import { type Command, Option } from "commander";
import type { App } from "../../app/app.js";
import type { PullRequest } from "../../app/github/pull-proof.js";
import type { AttemptView } from "../../app/runs/views.js";
import { EXIT_USAGE, UserError } from "../../core/errors.js";
import { GROUPS } from "../groups.js";
import { readInput } from "../input.js";
import { readProofFlags, type SharedFlags, withProofFlags } from "../options.js";
import { FORMATS, type Format, showVerdict } from "../report.js";
import { inSession, type Session } from "../session.js";
import { printError } from "../terminal.js";

interface VerifyFlags extends SharedFlags {
  patch?: string;
  pr?: string;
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

async function runVerify(session: Session, revision: string | undefined, flags: VerifyFlags): Promise<void> {
  const { app } = session;
  if (flags.comment && flags.pr === undefined)
    throw new UserError("bad-usage", "--comment needs a pull request.", "Name one with --pr.");
  const { verify } = await import("../../app/proofs/verify.js");
  const pull = flags.pr === undefined ? undefined : await (await github()).findPull(app, flags.pr, flags.comment);
  const { run, attempt } = await verify(app, {
    revision,
    pull,
    patch: flags.patch === undefined ? undefined : await readInput(flags.patch),
    allowWrite: flags.allowWrite,
    accept: flags.accept,
    proof: await readProofFlags(app, flags),
  });
  await showVerdict(session, run, flags.format);
  process.exitCode = run.exit_code;
  if (pull && flags.comment) await comment(app, pull, attempt);
}

export function addVerifyCommand(program: Command): void {
  const command = program
    .command("verify")
    .helpGroup(GROUPS.main)
    .description("judge a patch: uncommitted changes, a commit, a range, a file or a pull request")
    .argument("[revision]", "a commit, or a range A..B")
    .option("--patch <file>", "a patch against HEAD, or - for stdin")
    .addOption(new Option("--pr <number|url>", "a GitHub pull request, against its merge base").conflicts("patch"))
    .option("--comment", "post the report on that pull request")
    .option("--accept <sha256>", "settle NEEDS_REVIEW for exactly this patch")
    .addOption(new Option("--format <name>", "how to print the verdict").choices(FORMATS));
  withProofFlags(command).action((revision: string | undefined, flags: VerifyFlags) =>
    inSession(command, (session) => runVerify(session, revision, flags)),
  );
}
