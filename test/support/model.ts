import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const ANALYSIS = {
  summary: "Round it.",
  target_files: ["src/cart.js"],
  symbols: ["total"],
  changes: [],
  uncertainties: [],
};

/** The built-in agent's reply that replaces snippets: each edit is `[path, original, replacement]`. */
export function patchReply(...edits) {
  const replace = ([path, original_snippet, new_snippet]) => ({
    path,
    action: "replace",
    original_snippet,
    new_snippet,
  });
  return { summary: "A change.", cannot_do: "", edits: edits.map(replace) };
}

/**
 * An OpenAI-compatible server on loopback that gives these replies in turn; the last one repeats. A reply is an object
 * (sent as JSON), text, `{ status, headers }` for an error, or a function of the request that gives one of those.
 */
export async function scriptedModel(replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const step = replies[Math.min(requests.push(body), replies.length) - 1];
    const reply = typeof step === "function" ? await step(body) : step;
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    if (reply.status) return response.end(JSON.stringify({ error: { message: "A scripted error." } }));
    const message = { role: "assistant", content: typeof reply === "string" ? reply : JSON.stringify(reply) };
    const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };
    response.end(
      JSON.stringify({ id: "1", model: body.model, choices: [{ index: 0, message, finish_reason: "stop" }], usage }),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    requests,
    /** All the text of one request. */
    prompt: (index) =>
      requests
        .at(index)
        .messages.map(({ content }) => content)
        .join("\n"),
    env: {
      OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
      OPENAI_MODEL: "scripted",
      OPENAI_API_KEY: "dummy",
      // A scripted error reaches the run at once.
      REPOPILOT_AGENT_RETRIES: "0",
    },
    flags: ["--agent", "model", "--allow-live-provider"],
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** The edit that fixes the cart, and a reply that makes it. */
export const ROUND = ["src/cart.js", "floor", "round"];
export const FIX = patchReply(ROUND);

/** A reply that does not come. */
export const never = () => new Promise(() => {});
