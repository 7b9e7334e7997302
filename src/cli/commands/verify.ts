import { type Command, Option } from "commander";
import { GROUPS } from "../groups.js";
import { readInput } from "../input.js";
import { type ProofFlags, readProofFlags, withProofFlags } from "../options.js";
import { FORMATS, type Format, showVerdict } from "../report.js";
import { inSession } from "../session.js";

interface VerifyFlags extends ProofFlags {
  patch?: string;
  accept?: string;
  format?: Format;
}

export function addVerifyCommand(program: Command): void {
  const command = program
    .command("verify")
    .helpGroup(GROUPS.main)
    .description("judge a patch: uncommitted changes, a commit, a range or a file")
    .argument("[revision]", "a commit, or a range A..B")
    .option("--patch <file>", "a patch against HEAD, or - for stdin")
    .option("--accept <sha256>", "settle NEEDS_REVIEW for exactly this patch")
    .addOption(new Option("--format <name>", "how to print the verdict").choices(FORMATS));
  withProofFlags(command).action((revision: string | undefined, flags: VerifyFlags) =>
    inSession(command, async (session) => {
      const { app } = session;
      const { verify } = await import("../../app/verify.js");
      const patch = flags.patch === undefined ? undefined : await readInput(flags.patch);
      const { run } = await verify(app, {
        revision,
        patch,
        allowWrite: flags.allowWrite,
        accept: flags.accept,
        proof: await readProofFlags(app, flags),
      });
      await showVerdict(session, run, flags.format);
      process.exitCode = run.exit_code;
    }),
  );
}
