// IBM Bob Shell 2, from IBM's published sample.
import { z } from "zod";
import { INSIDE } from "../../sandbox/sandbox.js";
import { variables } from "./login.js";
import { crashOf, eventsIn, type Provider } from "./provider.js";

const event = z.object({
  type: z.string(),
  role: z.string().optional(),
  content: z.string().optional(),
  isReasoning: z.boolean().optional(),
  message: z.string().optional(),
  status: z.string().optional(),
  stats: z.object({ session_costs: z.number().nonnegative().optional() }).optional(),
});

export const bob: Provider = {
  name: "bob",
  argv: ["bob"],
  isMetered: true,
  isVerified: false,
  hidden: [".bob"],
  loginHint: "Set BOB_API_KEY.",

  async login(user) {
    const env = variables(user, "BOB_API_KEY");
    return { source: Object.keys(env)[0], env };
  },

  async converse({ prompt, budgetUsd }, sandbox) {
    const finish = await sandbox.run({
      args: [
        ...["run", "--format", "stream-json", "--workspace", INSIDE.source],
        ...["--disable-mcp", "--disable-subagents", "--trust", "--accept-license"],
        ...(budgetUsd === undefined ? [] : ["--max-cost", String(budgetUsd)]),
      ],
      input: prompt,
    });
    const events = eventsIn(finish.stdout, event);
    const text = events
      .slice(events.findLastIndex(({ type }) => type === "tool_result") + 1)
      .map(({ type, role, isReasoning, content }) =>
        type === "message" && role !== "user" && !isReasoning ? content : "",
      )
      .join("");
    const end = events.findLast(({ type }) => type === "result");
    const answer = { text, cost_usd: end?.stats?.session_costs };
    // It reports success even after an error event.
    const message = events.findLast(({ type }) => type === "error")?.message;
    if (message) return { ...answer, complaint: { message } };
    return end?.status === "success" && finish.code === 0 ? answer : { ...answer, complaint: crashOf(finish) };
  },
};
