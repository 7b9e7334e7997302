import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { json } from "node:stream/consumers";

const event = (type, data = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
const [INPUT_TOKENS, OUTPUT_TOKENS] = [1000, 100];

function openAiResponse({ text, tool, args, input }, { id, model, stream }) {
  const call = input ? { type: "custom_tool_call", input } : { type: "function_call", arguments: JSON.stringify(args) };
  const item = tool
    ? { ...call, call_id: id, name: tool }
    : { type: "message", id, role: "assistant", content: [{ type: "output_text", text, annotations: [] }] };
  const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS, total_tokens: 1100 };
  if (!stream) return { id, created_at: 1, model, output: [item], usage };
  return [
    event("response.created", { response: { id } }),
    event("response.output_item.done", { item }),
    event("response.completed", { response: { id, usage } }),
  ];
}

function chatCompletion({ text }, { id, model }) {
  const choices = [{ index: 0, message: { role: "assistant", content: text }, finish_reason: "stop" }];
  return { id, model, choices, usage: { prompt_tokens: INPUT_TOKENS, completion_tokens: OUTPUT_TOKENS } };
}

function anthropicMessage({ text, tool, args }, { id, model, stream, tools }) {
  const message = { id, type: "message", role: "assistant", model };
  const stop_reason = tool ? "tool_use" : "end_turn";
  const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS };
  if (!stream) {
    const isForm = tools?.length === 1;
    const content = [
      isForm ? { type: "tool_use", id, name: tools[0].name, input: JSON.parse(text) } : { type: "text", text },
    ];
    return { ...message, content, stop_reason, usage };
  }
  const content_block = tool ? { type: "tool_use", id, name: tool, input: {} } : { type: "text", text: "" };
  const delta = tool ? { type: "input_json_delta", partial_json: JSON.stringify(args) } : { type: "text_delta", text };
  return [
    event("message_start", { message: { ...message, content: [], usage: { ...usage, output_tokens: 0 } } }),
    event("content_block_start", { index: 0, content_block }),
    event("content_block_delta", { index: 0, delta }),
    event("content_block_stop", { index: 0 }),
    event("message_delta", { delta: { stop_reason }, usage: { output_tokens: OUTPUT_TOKENS } }),
    event("message_stop"),
  ];
}

function geminiContent({ text, tool, args }) {
  const parts = [tool ? { functionCall: { name: tool, args } } : { text }];
  const usageMetadata = { promptTokenCount: INPUT_TOKENS, candidatesTokenCount: OUTPUT_TOKENS, totalTokenCount: 1100 };
  const candidates = [{ content: { role: "model", parts }, finishReason: "STOP" }];
  return { candidates, usageMetadata };
}

const APIS = {
  "/responses": openAiResponse,
  "/chat/completions": chatCompletion,
  "/messages": anthropicMessage,
  ":generateContent": geminiContent,
  ":streamGenerateContent": (step) => [`data: ${JSON.stringify(geminiContent(step))}\n\n`],
};

/**
 * A model behind OpenAI's, Anthropic's and Google's APIs, which takes these steps in turn; the last one repeats. A step is
 * `{ text }`, `{ tool, args }`, `{ status, error, headers }`, `{ status, body }`, or a function of the request that gives
 * one. With `drops`, the connection breaks halfway. It listens on loopback, or on the Unix socket that is named.
 * `tls` is a key and a certificate.
 */
export async function providerServer(steps, socket = undefined, tls = undefined) {
  const requests = [];
  const server = (tls ? createSecureServer : createServer)(tls ?? {}, async (request, response) => {
    const path = request.url.split("?")[0];
    const api = Object.entries(APIS).find(([end]) => path.endsWith(end))?.[1];
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request).catch(() => undefined);
    if (!body) return response.writeHead(400).end("The request is not JSON.");
    const count = requests.push({ path, headers: request.headers, body, text: JSON.stringify(body) });
    const scripted = steps[Math.min(count, steps.length) - 1];
    const step = typeof scripted === "function" ? scripted(requests.at(-1)) : scripted;
    if (step.hangs) return;
    const id = `id_${count}`;
    const reply = step.body ?? (step.status ? { type: "error", error: step.error } : api(step, { ...body, id }));
    const isStream = Array.isArray(reply) && !step.body;
    const type = isStream ? "text/event-stream" : "application/json";
    const text = isStream ? reply.join("") : JSON.stringify(reply);
    response.writeHead(step.status ?? 200, { "content-type": type, ...step.headers });
    if (step.drops) response.write(text.slice(0, text.length / 2), () => response.destroy());
    else response.end(text);
  });
  await once(server.listen(socket ?? { port: 0, host: "127.0.0.1" }), "listening");
  return {
    requests,
    url: `http://127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
