import { UserError } from "../core/errors.js";
import { bubblewrap } from "./bubblewrap.js";
import type { Sandbox } from "./sandbox.js";

const sandboxes: readonly Sandbox[] = [bubblewrap];

/** The named sandbox or the platform's own, ready to use. There is no fall back. */
export async function openSandbox(name = "bubblewrap"): Promise<Sandbox> {
  const sandbox = sandboxes.find((each) => each.name === name.toLowerCase());
  if (!sandbox) {
    const hint = `Choose one of: ${sandboxes.map((each) => each.name).join(", ")}.`;
    throw new UserError("unknown-sandbox", `There is no sandbox called "${name}".`, hint);
  }
  await sandbox.check();
  return sandbox;
}
