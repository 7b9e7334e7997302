#!/usr/bin/env node
// An agent for the providers whose real programs cannot be had. It speaks as Bob, as an ACP agent, by the context-file
// protocol or through the bridge, and asks the scripted model what to do: run a shell command, or end with a text.
const { execSync } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");
const { createInterface } = require("node:readline");

const print = (value) => console.log(JSON.stringify(value));

async function work(prompt) {
  for (const input = [prompt]; ; ) {
    const response = await fetch(`${process.env.STAND_IN_URL}/responses`, {
      method: "POST",
      body: JSON.stringify({ input }),
    });
    const body = await response.json();
    if (!response.ok) throw new Error(body.error.message);
    const [item] = body.output;
    if (item.type === "message") return item.content[0].text;
    input.push(execSync(`{ ${JSON.parse(item.arguments).command}; } 2>&1 || true`).toString());
  }
}

async function asBob() {
  try {
    const content = await work(`${process.argv.slice(2).join(" ")}\n${readFileSync(0, "utf8")}`);
    print({ type: "message", role: "assistant", isReasoning: true, content: '{"thinking": "aloud"' });
    print({ type: "message", role: "assistant", content });
  } catch ({ message }) {
    print({ type: "error", message });
  }
  print({ type: "result", status: "success", stats: { session_costs: 0.01 } });
}

async function asAcp() {
  const send = (message) => print({ jsonrpc: "2.0", ...message });
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
    if (method === "session/new") send({ id, result: { sessionId: "1" } });
    if (method !== "session/prompt") continue;
    try {
      const content = { type: "text", text: await work(params.prompt[0].text) };
      send({
        method: "session/update",
        params: { sessionId: "1", update: { sessionUpdate: "agent_message_chunk", content } },
      });
      send({ id, result: { stopReason: "end_turn" } });
    } catch ({ message }) {
      send({ id, error: { code: -32603, message } });
    }
  }
}

async function asCommand(isBridged) {
  try {
    const text = await work(readFileSync(isBridged ? 0 : process.env.DEV_AUTOPILOT_CONTEXT_FILE, "utf8"));
    const output = text.startsWith("{") ? text : JSON.stringify({ summary: text, changed_paths: [] });
    if (isBridged) console.log(`Here it is:\n\`\`\`json\n${output}\n\`\`\``);
    else writeFileSync(process.env.DEV_AUTOPILOT_OUTPUT_FILE, output);
  } catch ({ message }) {
    console.error(message);
    process.exitCode = 1;
  }
}

({ run: asBob, acp: asAcp, files: () => asCommand(false), bridged: () => asCommand(true) })[process.argv[2]]();
