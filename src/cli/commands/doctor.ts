import type { Command } from "commander";
import type { Finding } from "../../app/doctor.js";
import { GROUPS } from "../groups.js";
import { inSession } from "../session.js";
import { inert, paint } from "../terminal.js";

function renderFinding({ name, ok, detail, hint }: Finding): string {
  const line = `${ok ? paint("green", "✓") : paint("red", "✗")} ${name.padEnd(10)} ${inert(detail)}`;
  return hint ? `${line}\n${" ".repeat(13)}${paint("dim", inert(hint))}` : line;
}

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .helpGroup(GROUPS.everyday)
    .description("check this machine, and show what is detected in the checkout and why")
    .option("--sandbox <name>", "check this sandbox")
    .action((flags: { sandbox?: string }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const checks = await (await import("../../app/doctor.js")).doctor(app, flags);
        const ok = checks.every((check) => check.ok);
        await show({ ok, checks }, () => checks.map(renderFinding).join("\n"));
        process.exitCode = ok ? 0 : 1;
      }),
    );
}
