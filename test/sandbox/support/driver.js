// Runs one command, or a session's `steps`, in a sandbox and prints what came of it. A process of its own can be another user, or be killed.
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { readBack } from "../../../src/sandbox/read-back.js";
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
function onStdout(chunk) {
  stdoutBytes += chunk.length;
  if (onReady && chunk.includes("ready")) reactions[onReady]();
}
const env = { ...command.env, HOST_PORT: String(listener.address().port) };
const greeter = createServer((socket) => socket.on("error", () => {}).end("hello")).listen(0, "127.0.0.1");
await once(greeter.unref(), "listening");
env.GREETER_PORT = String(greeter.address().port);
const hostPorts = command.reachesGreeter ? [greeter.address().port] : command.hostPorts;
const settings = { ...command, env, hostPorts, signal: stop.signal };

/** A step is a command, a list of commands to run side by side, or something for the host to do between them. */
async function take(session, step) {
  if (Array.isArray(step)) return Promise.all(step.map((each) => take(session, each)));
  if (step.read) return String(await readBack(...step.read));
  if (step.write) return writeFile(...step.write);
  return session.exec({ cwd: command.cwd, onStdout, ...step });
}

async function drive(sandbox) {
  if (!command.steps)
    return sandbox.run({ ...settings, onStdout, input: onReady === "answer" ? conversation : command.input });
  const session = await sandbox.open(settings);
  const exits = [];
  try {
    for (const step of command.steps) exits.push(await take(session, step));
    return { exits };
  } finally {
    await session[Symbol.asyncDispose]();
  }
}

const result = await (mac ? openSeatbelt(mac) : openSandbox(name))
  .then(drive)
  .catch(({ code, message, hint }) => ({ error: { code, message, hint } }));
console.log(JSON.stringify({ ...result, stdoutBytes, peakMb: process.resourceUsage().maxRSS / 1024 }));
