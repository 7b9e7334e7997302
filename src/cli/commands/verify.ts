import type { Command } from "commander";
import { GROUPS } from "../groups.js";
import { readInput } from "../input.js";
import { type ProofFlags, proofOf, withProofFlags } from "../options.js";
import { renderRun } from "../render/run.js";
import { inSession } from "../session.js";

interface VerifyFlags extends ProofFlags {
  patch?: string;
  accept?: string;
}

export function addVerifyCommand(program: Command): void {
  const command = program
    .command("verify")
    .helpGroup(GROUPS.main)
    .description("judge a patch: uncommitted changes, a commit, a range or a file")
    .argument("[revision]", "a commit, or a range A..B")
    .option("--patch <file>", "a patch against HEAD, or - for stdin")
    .option("--accept <sha256>", "settle NEEDS_REVIEW for exactly this patch");
  withProofFlags(command).action((revision: string | undefined, flags: VerifyFlags) =>
    inSession(command, async ({ app, show }) => {
      const { verify } = await import("../../app/verify.js");
      const patch = flags.patch === undefined ? undefined : await readInput(flags.patch);
      const { run, attempt } = await verify(app, {
        revision,
        patch,
        allowWrite: flags.allowWrite,
        accept: flags.accept,
        proof: proofOf(flags),
      });
      await show(attempt, () => renderRun(run));
      process.exitCode = run.exit_code;
    }),
  );
}
