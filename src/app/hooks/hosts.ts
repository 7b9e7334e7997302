// How each coding agent is given a hook, and how a hook answers it.

export type HookEvent = "start" | "stop";

/** What a stop comes to. With neither field, the agent stops and nothing is said. */
export interface Reply {
  /** Sends the agent back to work. */
  toAgent?: string;
  toPerson?: string;
}

export interface AgentHost {
  /** From the repository's root. */
  settings: string;
  /** What a new settings file holds besides its hooks. */
  fields?: Record<string, unknown>;
  events: Record<HookEvent, string>;
  entry(command: string, seconds: number): unknown;
  /** The object to print. */
  answer(reply: Reply): Record<string, unknown>;
}

const blocking = ({ toAgent }: Reply) => (toAgent ? { decision: "block", reason: toAgent } : {});
const withMessage = (reply: Reply) => ({
  ...blocking(reply),
  ...(reply.toPerson && { systemMessage: reply.toPerson }),
});
const nested = (command: string, timeout: number) => ({ hooks: [{ type: "command", command, timeout }] });

export const AGENT_HOSTS = {
  claude: {
    settings: ".claude/settings.json",
    events: { start: "SessionStart", stop: "Stop" },
    entry: nested,
    answer: withMessage,
  },
  codex: {
    settings: ".codex/hooks.json",
    events: { start: "SessionStart", stop: "Stop" },
    entry: nested,
    answer: withMessage,
  },
  gemini: {
    settings: ".gemini/settings.json",
    events: { start: "SessionStart", stop: "AfterAgent" },
    entry: (command, seconds) => nested(command, seconds * 1000),
    answer: withMessage,
  },
  cursor: {
    settings: ".cursor/hooks.json",
    fields: { version: 1 },
    events: { start: "sessionStart", stop: "stop" },
    entry: (command, timeout) => ({ command, timeout }),
    answer: ({ toAgent }) => (toAgent ? { followup_message: toAgent } : {}),
  },
  copilot: {
    settings: ".github/hooks/repopilot.json",
    fields: { version: 1 },
    events: { start: "sessionStart", stop: "agentStop" },
    entry: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
    answer: blocking,
  },
} satisfies Record<string, AgentHost>;

export const GIT_HOOKS = ["pre-commit", "pre-push"] as const;

export type AgentHostName = keyof typeof AGENT_HOSTS;
export type GitHookName = (typeof GIT_HOOKS)[number];

export const isAgentHost = (name: string): name is AgentHostName => Object.hasOwn(AGENT_HOSTS, name);
export const isGitHook = (name: string): name is GitHookName => GIT_HOOKS.some((each) => each === name);

/** What the installed entries allow. Two hosts' defaults are shorter than most suites. */
export const HOOK_SECONDS: Record<HookEvent, number> = { start: 60, stop: 1800 };
