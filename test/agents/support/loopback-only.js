// node loopback-only.js SERVERS COMMAND...
// Inside a new network namespace: serves Unix sockets on loopback addresses, and runs the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [servers, program, ...args] = process.argv.slice(2);
const routes = readFileSync("/proc/net/route", "utf8").trim().split("\n").slice(1);
if (routes.length > 0) throw new Error(`This namespace has more than loopback: ${routes}`);

for (const [address, socket] of Object.entries(JSON.parse(servers))) {
  const { hostname, port } = new URL(address);
  const server = createServer((client) => pipeline(client, connect(socket), client, () => {}));
  await once(server.listen(Number(port), hostname), "listening");
}
spawn(program, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
