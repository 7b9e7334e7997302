// The Agent Client Protocol: JSON-RPC over the agent's stdin and stdout.
import { PassThrough, Readable, Writable } from "node:stream";
import type { ClientContext, Stream } from "@agentclientprotocol/sdk";
import { messageOf } from "../../core/errors.js";
import { VERSION } from "../../core/package.js";
import { INSIDE } from "../../sandbox/sandbox.js";
import { type Answer, crashOf, type Provider } from "./provider.js";

const AUTHENTICATION_REQUIRED = -32000;

async function takeTurn(agent: ClientContext, prompt: string): Promise<Answer> {
  const clientInfo = { name: "repopilot", version: VERSION };
  await agent.request("initialize", { protocolVersion: 1, clientCapabilities: {}, clientInfo });
  using session = await agent.buildSession(INSIDE.source).start();
  // Its failure also comes from `nextUpdate`.
  session.prompt(prompt).catch(() => {});
  const answer: Answer = { text: "" };
  for (;;) {
    const next = await session.nextUpdate();
    if (next.kind === "stop") {
      return next.stopReason === "end_turn"
        ? answer
        : { ...answer, complaint: { message: `it stopped early (${next.stopReason}).` } };
    }
    const { update } = next;
    if (update.sessionUpdate === "tool_call") answer.text = "";
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      answer.text += update.content.text;
    if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD")
      answer.cost_usd = update.cost.amount;
  }
}

/** Undefined if the agent went away. Every tool is allowed: the sandbox is what holds the agent. */
async function talk(
  acp: typeof import("@agentclientprotocol/sdk"),
  stream: Stream,
  prompt: string,
): Promise<Answer | undefined> {
  const client = acp.client({ name: "repopilot" }).onRequest("session/request_permission", ({ params }) => {
    const option = params.options.find(({ kind }) => kind.startsWith("allow"));
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  });
  try {
    return await client.connectWith(stream, (agent) => takeTurn(agent, prompt));
  } catch (error) {
    if (!(error instanceof acp.RequestError)) return undefined;
    const message = `${messageOf(error)} ${error.data ? JSON.stringify(error.data) : ""}`;
    // Some agents pass on the HTTP status as the code.
    return { text: "", complaint: { message, status: error.code === AUTHENTICATION_REQUIRED ? 401 : error.code } };
  }
}

export const converseByAcp: Provider["converse"] = async ({ prompt }, sandbox) => {
  const acp = await import("@agentclientprotocol/sdk");
  const [input, output] = [new PassThrough(), new PassThrough()];
  const stream = acp.ndJsonStream(Writable.toWeb(input), Readable.toWeb(output) as ReadableStream<Uint8Array>);
  const over = new AbortController();
  const talking = talk(acp, stream, prompt).then((answer) => {
    // An agent waits for more prompts, so it is ended once it has answered.
    if (answer) over.abort();
    return answer;
  });
  const finish = await sandbox
    .run({ input, onStdout: (chunk) => output.writable && output.write(chunk), signal: over.signal })
    .catch((error) => {
      if (error !== over.signal.reason) throw error;
    })
    .finally(() => output.end());
  return (await talking) ?? { text: "", complaint: finish ? crashOf(finish) : { message: "it gave no answer." } };
};
