// Usage: npm run bench -- workers [SECONDS_A_CALL] [RUNS_A_WORKER]. Needs TEST_POSTGRES_BIN.
// How throughput grows with workers when steps wait, and how many transitions a second one store takes.
import { setTimeout as sleep } from "node:timers/promises";
import { WORKING_STATES } from "../dist/run/transitions.js";
import { Store } from "../dist/store/store.js";
import { query, startPostgres } from "../test/support/postgres-server.js";
import { startCluster } from "../test/workers/cluster.js";
import { until } from "../test/workers/worker-process.js";

const [callSeconds = 5, runsEach = 4] = process.argv.slice(2).map(Number);
const MEASURE_MS = 4000;

/** From the first hand-over to the last stop, by the events' own times. */
async function workThrough(cluster, count) {
  const { store } = cluster.app;
  const ids = [];
  while (ids.length < count) ids.push(await cluster.create());
  const start = Date.now();
  for (const id of ids) await cluster.handOver(id);
  const isDone = () => sleep(500).then(async () => (await store.handovers.runsIn(WORKING_STATES)).length === 0);
  await until("the runs stop", isDone, 3_600_000);
  const stored = await Promise.all(ids.map((id) => store.runs.getChecked(id)));
  const stray = stored.find(({ run }) => run.state !== "AWAITING_APPROVAL");
  if (stray) throw new Error(`A run is ${stray.run.state}: ${stray.run.stop_reason}`);
  return { seconds: (Math.max(...stored.map(({ run }) => Date.parse(run.updated_at))) - start) / 1000, stored };
}

async function throughput(database, workers) {
  const url = await database.createDatabase();
  const cluster = await startCluster({ url, think: () => sleep(callSeconds * 1000, "Round it.") });
  try {
    await Promise.all(Array.from({ length: workers }, (_, index) => cluster.addWorker(`worker-${index}`, [])));
    // A worker's first run fills its mirror and loads its code.
    await workThrough(cluster, workers);
    const { seconds, stored } = await workThrough(cluster, workers * runsEach);
    return { workers, runs: stored.length, seconds, perMinute: (60 * stored.length) / seconds, sample: stored[0] };
  } finally {
    await cluster.close();
  }
}

/** Each writer rewrites a real run's record and attempt under a lease, as a step's move does. */
async function transitions(database, writers, { run, attempts }) {
  const url = await database.createDatabase();
  const store = await Store.open(url);
  const size = async () => Number((await query(url, "select pg_current_wal_lsn() - '0/0' as bytes"))[0].bytes);
  const [before, end] = [await size(), Date.now() + MEASURE_MS];
  let count = 0;
  const write = async (_, index) => {
    const fence = await store.leases.acquire(`writer ${index}`);
    const move = { changes: { plan: run.plan }, attempts, event: { type: "transition", data: {} }, fence };
    for (let stored = await store.runs.create(run.spec); Date.now() < end; count++) {
      stored = await store.runs.update(stored, move);
    }
    await fence[Symbol.asyncDispose]();
  };
  await Promise.all(Array.from({ length: writers }, write));
  await store[Symbol.asyncDispose]();
  const logBytes = Math.round(((await size()) - before) / count);
  return { writers, "transitions a second": Math.round((1000 * count) / MEASURE_MS), "WAL bytes each": logBytes };
}

const database = await startPostgres({ fsync: "on" });
try {
  const results = [];
  for (const workers of [1, 2, 4]) results.push(await throughput(database, workers));
  console.log(`Each run waits ${callSeconds} s for each of two model calls. Each worker takes one run at a time.`);
  console.table(
    results.map(({ workers, runs, seconds, perMinute }) => ({
      workers,
      runs,
      seconds,
      "runs a minute": Number(perMinute.toFixed(1)),
      ratio: Number((perMinute / results[0].perMinute).toFixed(2)),
    })),
  );
  const rates = [];
  for (const writers of [1, 8]) rates.push(await transitions(database, writers, results[0].sample));
  console.table(rates);
} finally {
  await database.remove();
}
