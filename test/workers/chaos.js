// Two workers, each in a network namespace of its own, work through runs while things fail around them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { startPostgres } from "../support/postgres-server.js";
import { startCluster } from "./cluster.js";
import { until } from "./worker-process.js";

const LATE = "A late reply";
const WORKER_FLAGS = ["--concurrency", "2", "--lease-seconds", "6"];
const STEPS = ["CREATED", "PLAN_VALIDATION", "BASELINE_VALIDATION", "IMPLEMENTATION", "SCOPE_VALIDATION"];
const PATHS = {
  proven: [...STEPS, "FAST_TESTS", "FINAL_TESTS", "READY_FOR_HUMAN_REVIEW"],
  waiting: [...STEPS, "AWAITING_APPROVAL"],
};

export const canMakeNamespaces = () =>
  process.getuid() === 0 && spawnSync("unshare", ["--net", "ip", "link"]).status === 0;

/** Each namespace has one link, to this process's, and no route but to `host`. The range is reserved for tests. */
function makeNetwork(names) {
  const ip = (command) => execFileSync("ip", command.split(" "));
  const [subnet, tag] = [`198.18.${process.pid % 256}`, `rp${process.pid}`];
  const host = `${subnet}.1`;
  for (const [index, name] of names.entries()) {
    const [space, address] = [`${tag}${name}`, `${subnet}.${index + 2}`];
    ip(`netns add ${space}`);
    ip(`link add ${space} type veth peer name uplink netns ${space}`);
    ip(`address add ${host} peer ${address} dev ${space}`);
    ip(`link set ${space} up`);
    ip(`-n ${space} address add ${address} peer ${host} dev uplink`);
    for (const link of ["lo", "uplink"]) ip(`-n ${space} link set ${link} up`);
  }
  return {
    host,
    prefix: (name) => ["ip", "netns", "exec", `${tag}${name}`],
    remove() {
      for (const name of names) for (const kind of ["link", "netns"]) ip(`${kind} delete ${tag}${name}`);
    },
  };
}

/** The model's mind. It can keep one worker waiting, so that a fault strikes in the middle of a step. */
function makeMind() {
  let trap;
  return {
    async think(name) {
      // Another worker that was answered at once could win every run before this one takes any.
      while (trap && trap.name !== name && trap.caught === 0) await sleep(50);
      if (trap?.name !== name) return sleep(50, "Round it.");
      trap.caught++;
      return trap.reply;
    },
    /** Resolves once the worker waits for a reply. The function that it gives sends one. */
    async catchAsking(name) {
      let send;
      const reply = new Promise((resolve) => {
        send = resolve;
      });
      trap = { name, reply, caught: 0 };
      await until(`${name} asks the model`, () => trap.caught > 0);
      return (summary) => {
        trap = undefined;
        send(summary);
      };
    },
  };
}

async function checkRun(store, id, path) {
  const { attempts, events } = await store.runs.getChecked(id);
  assert.deepEqual(
    events.map(({ data }) => data.to),
    path,
    `run ${id}: ${JSON.stringify(events.at(-1).data)}`,
  );
  assert.deepEqual(
    attempts.map(({ verdict }) => verdict),
    [path === PATHS.proven ? "PASS" : undefined],
  );
  const replies = (await store.calls.list(id)).flatMap(({ reply_sha256 }) => reply_sha256 ?? []);
  const written = JSON.stringify([attempts, await Promise.all(replies.map((hash) => store.blobs.getJson(hash)))]);
  assert.ok(written.includes("Round it.") && !written.includes(LATE), `run ${id} holds a late write`);
}

async function strike({ cluster, network, database, mind }, isProven, runs) {
  const { store } = cluster.app;
  const start = (name) => cluster.addWorker(name, WORKER_FLAGS, network.prefix(name));
  const ids = [];
  while (ids.length < runs) ids.push(await cluster.create(isProven(ids.length)));
  const working = () => store.handovers.runsIn(PATHS.proven.slice(0, -1)).catch(() => ids);
  const allDone = () => until("no run is left", async () => (await working()).length === 0, 120_000 + 5000 * runs);
  // A third for each fault, so that none finds the work done.
  const handOver = async (third) => {
    for (const id of ids.filter((_, index) => Math.floor((3 * index) / runs) === third)) await cluster.handOver(id);
  };
  const [killed, frozen] = await Promise.all([start("a"), start("b")]);

  let [answer] = await Promise.all([mind.catchAsking("a"), handOver(0)]);
  await killed.kill();
  answer("Nobody hears this.");
  await allDone();

  [answer] = await Promise.all([mind.catchAsking("b"), handOver(1)]);
  frozen.child.kill("SIGSTOP");
  answer(LATE);
  const restarted = await start("a");
  await allDone();
  frozen.child.kill("SIGCONT");
  await until("b gives up its runs", () => frozen.logged("run-left").length === frozen.logged("run-taken").length);

  [answer] = await Promise.all([mind.catchAsking("b"), handOver(2)]);
  await cluster.removeCheckout();
  await database.stop();
  answer("Round it.");
  await sleep(2000);
  await database.start();
  await allDone();

  for (const [index, id] of ids.entries()) await checkRun(store, id, isProven(index) ? PATHS.proven : PATHS.waiting);
  for (const { child } of [frozen, restarted]) child.kill("SIGTERM");
  assert.deepEqual(await Promise.all([frozen.exitCode, restarted.exitCode]), [0, 0]);
  const moves = ({ log }) => log.filter(({ to }) => to).length;
  return { runs, transitions: { killed: moves(killed), frozen: moves(frozen), restarted: moves(restarted) } };
}

/**
 * One worker is killed, the other is frozen past its lease and thawed, and PostgreSQL crashes. Throws unless each run
 * has taken each of its steps once, under a whole chain, with no late write. Every `proveEvery`th run is tested too.
 */
export async function survive({ runs, proveEvery }) {
  const cleanUps = [];
  try {
    const network = makeNetwork(["a", "b"]);
    cleanUps.unshift(network.remove);
    const database = await startPostgres({ listen_addresses: `127.0.0.1,${network.host}` }, `${network.host}/24`);
    cleanUps.unshift(database.remove);
    const mind = makeMind();
    const cluster = await startCluster({ url: await database.createDatabase(), host: network.host, think: mind.think });
    cleanUps.unshift(cluster.close);
    return await strike({ cluster, network, database, mind }, (index) => index % proveEvery === proveEvery - 1, runs);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
