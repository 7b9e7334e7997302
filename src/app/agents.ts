import type { Implementer } from "../agents/agent.js";
import { modelSettings } from "../agents/model/settings.js";
import { UserError } from "../core/errors.js";
import type { RunSpec } from "../core/run.js";
import type { App } from "./app.js";

/** Throws a `UserError` if the run's grants or the user's settings do not allow its agent. */
export async function openImplementer(
  { env }: App,
  { implementer, grants }: Pick<RunSpec, "implementer" | "grants">,
): Promise<Implementer> {
  if (implementer?.name !== "model") {
    throw new UserError(
      "unknown-agent",
      `There is no agent called "${implementer?.name}".`,
      "Choose one of: none, replay, model.",
    );
  }
  if (!grants.live_provider) {
    throw new UserError(
      "not-granted",
      "--agent model sends code to a model.",
      "Allow that with --allow-live-provider.",
    );
  }
  const settings = modelSettings(env);
  if (!settings.price && !grants.unmetered) {
    const hint =
      "Set REPOPILOT_MODEL_PRICE to dollars per million tokens in and out (such as 3,15), or pass --unmetered.";
    throw new UserError(
      "not-granted",
      `The price of ${settings.model} is not known, so no cost ceiling can be held.`,
      hint,
    );
  }
  return (await import("../agents/model/agent.js")).modelAgent(settings);
}
