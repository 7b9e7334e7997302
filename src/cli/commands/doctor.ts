import type { Command } from "commander";
import type { Diagnosis } from "../../app/setup/doctor.js";
import { givenFile } from "../follow.js";
import { GROUPS } from "../groups.js";
import { inSession } from "../session.js";
import { inert, paint } from "../terminal.js";

function renderDiagnosis({ name, ok, detail, hint }: Diagnosis): string {
  const line = `${ok ? paint("green", "✓") : paint("red", "✗")} ${name.padEnd(11)} ${inert(detail)}`;
  return hint ? `${line}\n${" ".repeat(14)}${paint("dim", inert(hint))}` : line;
}

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .helpGroup(GROUPS.everyday)
    .description("check this machine, and show what is detected in the checkout and why")
    .option("--sandbox <name>", "check this sandbox")
    .option("--job <file>", "also check this job, and its checkout in place of this one")
    .action(({ job, ...flags }: { sandbox?: string; job?: string }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const checks =
          job === undefined
            ? await (await import("../../app/setup/doctor.js")).doctor(app, flags)
            : await (await import("../../app/jobs/doctor.js")).doctorJob(app, await givenFile(job), flags);
        const ok = checks.every((check) => check.ok);
        await show({ ok, checks }, () => checks.map(renderDiagnosis).join("\n"));
        process.exitCode = ok ? 0 : 1;
      }),
    );
}
