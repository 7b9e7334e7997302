import { execFile } from "node:child_process";
import { realpath } from "node:fs/promises";
import which from "which";
import { memoized } from "../../core/collections.js";
import { UserError } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { firstLine } from "../../core/text.js";
import { TRIAL } from "../command.js";
import type { Sandbox } from "../sandbox.js";
import { sandboxOf } from "../session.js";
import { type Installation, startBubblewrap } from "./backend.js";
import { featuresIn } from "./options.js";

async function installationOf(bwrap: string): Promise<Installation> {
  const [nsenter, prlimit, taskset] = await Promise.all(
    ["nsenter", "prlimit", "taskset"].map((name) => which(name, { path: "/usr/bin:/bin", nothrow: true })),
  );
  if (!nsenter || !prlimit || !taskset) {
    const hint = "Install util-linux, or use --sandbox docker.";
    throw new UserError("no-sandbox", "The sandbox needs nsenter, prlimit and taskset, and lacks one.", hint);
  }
  const help = await new Promise<string>((resolve) => execFile(bwrap, ["--help"], (_error, text) => resolve(text)));
  return { bwrap: await realpath(bwrap), nsenter, prlimit, taskset, features: featuresIn(help) };
}

/** What to tell a user whose bubblewrap is installed and printed this. */
function cannotStart(output: string): UserError {
  const manual = packagePath("docs/sandboxes.md");
  const hints: Array<[RegExp, string]> = [
    [
      /RTM_NEWADDR|setting up uid map: Permission denied/,
      `AppArmor keeps it from making namespaces, as on Ubuntu 24.04. ${manual} has the profile that allows it.`,
    ],
    [
      /mount proc|max_user_namespaces|pivot_root|make \/ slave/,
      `A container hides what it needs. ${manual} has the options to start the container with.`,
    ],
  ];
  const hint =
    hints.find(([sign]) => sign.test(output))?.[1] ??
    `It needs user namespaces, which a container or a kernel setting may forbid: see ${manual}. Or use --sandbox docker.`;
  return new UserError("no-sandbox", `bubblewrap cannot start: ${firstLine(output)}`, hint);
}

const triedOnce = memoized(async (bwrap: string): Promise<Sandbox> => {
  const installation = await installationOf(bwrap);
  const sandbox = sandboxOf("bubblewrap", (settings) => startBubblewrap(installation, settings), process.execPath);
  const { code, output } = await sandbox.run(TRIAL);
  if (code !== 0) throw cannotStart(output);
  return sandbox;
});

export async function openBubblewrap(): Promise<Sandbox> {
  const bwrap = await which("bwrap", { nothrow: true });
  if (bwrap) return triedOnce(bwrap);
  const hint =
    "Install it (`sudo apt-get install bubblewrap`, `sudo dnf install bubblewrap`), or use --sandbox docker.";
  throw new UserError("no-sandbox", "bubblewrap is not installed, and nothing runs without a sandbox.", hint);
}
