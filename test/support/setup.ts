import { devNull } from "node:os";
import { afterAll } from "vitest";
import { removePostgres } from "./databases.js";

// No test may reach a real provider, or depend on a person's own settings.
for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|CLAUDE|CODEX|GEMINI|GOOGLE|GITHUB|GH|BOB|DOCKER|REPOPILOT)_/.test(name))
    delete process.env[name];
}
process.env.GIT_CONFIG_GLOBAL = devNull;

afterAll(removePostgres);
