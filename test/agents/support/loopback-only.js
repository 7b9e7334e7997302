// node loopback-only.js SOCKET PORT COMMAND...
// Inside a new network namespace: serves the Unix socket on a loopback port, and runs the command.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [socket, port, program, ...args] = process.argv.slice(2);
const routes = readFileSync("/proc/net/route", "utf8").trim().split("\n").slice(1);
if (routes.length > 0) throw new Error(`This namespace has more than loopback: ${routes}`);

createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(Number(port), "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
});
