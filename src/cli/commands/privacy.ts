import type { Command } from "commander";
import type { PrivacyAudit, Removal } from "../../app/storage/privacy.js";
import { UserError } from "../../core/errors.js";
import { listed, plural } from "../../core/text.js";
import { GROUPS } from "../groups.js";
import { inSession } from "../session.js";
import { askPerson, indent, inert, table } from "../terminal.js";

const privacy = () => import("../../app/storage/privacy.js");

function renderAudit({ store, files, folders, rows, retention, secrets }: PrivacyAudit): string {
  const fileRows = files.map((file) => [
    file.path,
    `${(file.bytes / 1e6).toFixed(1)} MB, ${file.private ? "only its owner can read it" : "other users can read it"}`,
  ]);
  return inert(
    [
      `Store: ${store}`,
      indent(table(Object.entries(rows).map(([name, count]) => [name, plural(count, "row")]))),
      "On this machine:",
      indent(table([...fileRows, ...folders.map(({ path, holds }) => [path, holds])])),
      `A finished run is dropped when its checkout has ${retention.keep_runs} newer ones and it is ${plural(retention.keep_days, "day")} old.`,
      secrets.length === 0 ? "No run, event or blob holds a recognised secret." : "Recognised secrets are stored in:",
      ...secrets.map(({ place, kinds }) => `  ${place}: ${kinds.join(", ")}`),
    ].join("\n"),
  );
}

function renderRemoval({ remove, keep, applied_runs }: Removal, verb: string): string {
  return inert(
    [
      ...remove.map((path) => `${verb} ${path}`),
      ...keep.map((what) => `Keeping ${what}`),
      ...(applied_runs.length > 0 ? [`These applied runs stay applied, with no undo: ${listed(applied_runs)}`] : []),
    ].join("\n"),
  );
}

async function confirm(removal: Removal): Promise<void> {
  process.stderr.write(`${renderRemoval(removal, "This removes")}\n`);
  if (process.stdin.isTTY && /^y(es)?$/i.test((await askPerson("Remove them? [y/N] ")) ?? "")) return;
  throw new UserError("not-confirmed", "Nothing was removed.", "Confirm with --yes.");
}

export function addPrivacyCommands(program: Command): void {
  program
    .command("privacy")
    .helpGroup(GROUPS.upkeep)
    .description("`privacy audit` shows what is stored")
    .command("audit")
    .description("list what is stored and where, and look for secrets in it")
    .action((_, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const audit = await (await privacy()).auditPrivacy(app);
        await show(audit, () => renderAudit(audit));
      }),
    );

  program
    .command("uninstall")
    .helpGroup(GROUPS.upkeep)
    .description("remove the store and the caches")
    .option("-y, --yes", "without asking")
    .action(({ yes }: { yes?: boolean }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const { planRemoval, uninstall } = await privacy();
        const removal = await planRemoval(app);
        if (!yes) await confirm(removal);
        await uninstall(app, removal);
        await show(removal, () => renderRemoval(removal, "Removed"));
      }),
    );
}
