// Runs one command in a sandbox and prints what came of it. A process of its own can be another user, or be killed.
import { once } from "node:events";
import { createServer } from "node:net";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { openSandbox } from "../../../src/sandbox/sandboxes.js";
import { openSeatbelt } from "../../../src/sandbox/seatbelt/seatbelt.js";

const { name, mac, command, onReady } = JSON.parse(await text(process.stdin));
const listener = createServer((socket) => socket.on("error", () => {}).end()).listen(0, "127.0.0.1");
await once(listener.unref(), "listening");

const stop = new AbortController();
const conversation = new PassThrough();
const reactions = {
  abort: () => stop.abort(new Error("Stopped by the test.")),
  die: () => process.kill(process.pid, "SIGKILL"),
  answer: () => conversation.end("an answer\n"),
  report: () => console.log("ready"),
};
let stdoutBytes = 0;
const result = await (mac ? openSeatbelt(mac) : openSandbox(name))
  .then((sandbox) =>
    sandbox.run({
      ...command,
      ...(onReady === "answer" && { input: conversation }),
      env: { ...command.env, HOST_PORT: String(listener.address().port) },
      signal: stop.signal,
      onStdout(chunk) {
        stdoutBytes += chunk.length;
        if (onReady && chunk.includes("ready")) reactions[onReady]();
      },
    }),
  )
  .catch(({ code, message, hint }) => ({ error: { code, message, hint } }));
console.log(JSON.stringify({ ...result, stdoutBytes, peakMb: process.resourceUsage().maxRSS / 1024 }));
