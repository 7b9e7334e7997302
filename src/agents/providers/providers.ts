import { basename } from "node:path";
import { UserError } from "../../core/errors.js";
import type { AgentChoice } from "../../core/run.js";
import { commandInVariable } from "../bridge.js";
import { converseByAcp } from "./acp.js";
import { agy } from "./agy.js";
import { bob } from "./bob.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { contextFileForms, converseByFiles } from "./context-file.js";
import { gemini } from "./gemini.js";
import { variables } from "./login.js";
import type { Provider } from "./provider.js";

/** In the order in which `auto` tries them. */
export const providers: readonly Provider[] = [codex, claude, gemini, bob, agy];

/** The variable of `repopilot bridge --env VARIABLE`. The run does the bridge's work itself, so RepoPilot need not be in the sandbox. */
function bridgedVariable(argv: readonly string[]): string | undefined {
  return /\brepopilot(?:\.js)? bridge --env[ =](\w+)$/.exec(argv.join(" "))?.[1];
}

/** A command that starts a known program gets that program's login. */
function providerOfCommand(name: "command" | "acp", given: string[], user: NodeJS.ProcessEnv): Provider {
  const bridged = name === "command" ? bridgedVariable(given) : undefined;
  const argv = bridged ? commandInVariable(user, bridged) : given;
  const program = basename(argv[0] ?? "");
  const known = providers.find((provider) => provider.name === program);
  return {
    name: program,
    argv,
    isMetered: false,
    isVerified: false,
    isCustom: true,
    hosts: known?.hosts,
    companions: known?.companions,
    hidden: providers.flatMap(({ hidden }) => hidden),
    loginHint: known?.loginHint ?? "Name the variables that hold its credential in REPOPILOT_AGENT_ENV.",
    async login() {
      const login = await known?.login(user);
      const own = Object.keys(user).filter((variable) => variable.startsWith("DEV_AUTOPILOT_"));
      return { ...login, env: { ...variables(user, ...own), ...login?.env } };
    },
    ...(name === "acp"
      ? { converse: converseByAcp }
      : { converse: converseByFiles(!!bridged), forms: contextFileForms }),
  };
}

export function providerFor({ name, command }: AgentChoice, user: NodeJS.ProcessEnv): Provider {
  if (name === "command" || name === "acp") {
    const argv = command?.length ? command : commandInVariable(user, `REPOPILOT_AGENT_${name.toUpperCase()}`);
    return providerOfCommand(name, argv, user);
  }
  const provider = providers.find((each) => each.name === name);
  if (provider) return provider;
  const names = ["model", ...providers.map((each) => each.name), "command", "acp"];
  throw new UserError("unknown-agent", `There is no agent called "${name}".`, `Choose one of: ${names.join(", ")}.`);
}
