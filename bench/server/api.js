import { Agent, get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const CLIENTS = 50;
const SUITES = 2;

/** Keeps a core busy until its run is cancelled. */
const spinning = (name) =>
  `--- a/work.js\n+++ b/work.js\n@@ -1 +1,2 @@\n export {};\n+for (let ${name} = 0; ; ${name}++);\n`;

async function call({ url, token }, path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const reply = await fetch(url + path, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** Each client asks again `pauseMs` after its last answer. */
async function load({ url, token }, nextPath, seconds, pauseMs) {
  const options = { agent: new Agent({ keepAlive: true }), headers: { authorization: `Bearer ${token}` } };
  const ask = (path) =>
    new Promise((resolve) => {
      const isOk = (reply) => reply.resume().on("close", () => resolve(reply.complete && reply.statusCode === 200));
      get(url + path, options, isOk).on("error", () => resolve(false));
    });
  const [times, end] = [[], performance.now() + seconds * 1000];
  let errors = 0;
  const client = async (_, index) => {
    await sleep((pauseMs * index) / CLIENTS);
    while (performance.now() < end) {
      const start = performance.now();
      if (!(await ask(nextPath()))) errors++;
      times.push(performance.now() - start);
      if (pauseMs > 0) await sleep(pauseMs);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  options.agent.destroy();
  times.sort((a, b) => a - b);
  const at = (share) => Number(times[Math.floor(times.length * share)].toFixed(1));
  return { "requests/s": Math.round(times.length / seconds), errors, "p50 ms": at(0.5), "p99 ms": at(0.99) };
}

export async function measureApi(server, root, ids, seconds) {
  const { id } = await call(server, "/repositories", { path: root });
  const started = [];
  for (let count = 0; count < SUITES; count++) {
    started.push((await call(server, `/repositories/${id}/verify`, { patch: spinning(`turn${count}`) })).run_id);
  }
  const states = () => Promise.all(started.map(async (run) => (await call(server, `/runs/${run}`)).state));

  // Nine in ten read any one run; the tenth reads the newest twenty.
  let turn = 0;
  const reads = () => (++turn % 10 === 0 ? "/runs?limit=20" : `/runs/${ids[(turn * 7919) % ids.length]}`);
  await load(server, reads, seconds, 0);
  const rows = {
    "runs, 250 ms between requests": await load(server, reads, seconds, 250),
    "runs, no pause": await load(server, reads, seconds, 0),
    "/health, no pause": await load(server, () => "/health", seconds, 0),
  };
  const after = await states();
  if (after.some((state) => state !== "FAST_TESTS")) throw new Error(`The suites did not keep running: ${after}`);
  for (const run of started) await call(server, `/runs/${run}/cancel`, {});
  return rows;
}
