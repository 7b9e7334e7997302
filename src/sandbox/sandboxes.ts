import { UserError } from "../core/errors.js";
import type { Sandbox } from "./sandbox.js";

/** Each throws a `UserError` that says how to get the sandbox, if it cannot run here. */
const sandboxes = new Map<string, () => Promise<Sandbox>>([
  ["bubblewrap", async () => (await import("./bubblewrap/bubblewrap.js")).openBubblewrap()],
  ["docker", async () => (await import("./docker/docker.js")).openDocker()],
  ["seatbelt", async () => (await import("./seatbelt/seatbelt.js")).openSeatbelt()],
]);

export function defaultSandbox(platform = process.platform): string {
  if (platform === "linux") return "bubblewrap";
  if (platform === "darwin") return "seatbelt";
  const hint = platform === "win32" ? "Run RepoPilot inside WSL 2." : "Use --sandbox docker.";
  throw new UserError("no-sandbox", `There is no default sandbox on ${platform}, and nothing runs without one.`, hint);
}

/** The named sandbox or the platform's own, ready to use. There is no fall back. */
export async function openSandbox(name = defaultSandbox()): Promise<Sandbox> {
  const open = sandboxes.get(name.toLowerCase());
  if (open) return open();
  const hint = `Choose one of: ${[...sandboxes.keys()].join(", ")}.`;
  throw new UserError("unknown-sandbox", `There is no sandbox called "${name}".`, hint);
}
