// One worker for each core, and more while cores stand idle, as they do when tests mostly wait.
import { availableParallelism, cpus } from "node:os";
import { together } from "../../core/collections.js";

const MOST_AT_FIRST = 4;
const MOST_WORKERS = 6;
const LOOK_EVERY_MS = 1500;
const LEAST_IDLE_SHARE = 0.6;

function cpuTimes(): { idle: number; all: number } {
  const times = cpus().map((cpu) => cpu.times);
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap((each) => Object.values(each))) };
}

/** Starts the items in order. */
export async function inParallel<Item>(items: readonly Item[], work: (item: Item, index: number) => Promise<unknown>) {
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) await work(item, index);
  };
  const workers = Array.from({ length: Math.min(MOST_AT_FIRST, availableParallelism()) }, worker);
  let earlier = cpuTimes();
  const timer = setInterval(() => {
    const now = cpuTimes();
    const isIdle = now.idle - earlier.idle > LEAST_IDLE_SHARE * (now.all - earlier.all);
    earlier = now;
    if (!isIdle || workers.length >= MOST_WORKERS) return;
    workers.push(worker());
    // Its failure is reported below, with the others.
    workers.at(-1)?.catch(() => {});
  }, LOOK_EVERY_MS);
  await Promise.allSettled(workers);
  clearInterval(timer);
  await together(workers);
}
