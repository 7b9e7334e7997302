// Watches a bubblewrap sandbox from outside. The kernel's own limits will not do: they are for one process, root is
// exempt from some, an ordinary user has no cgroup, and none says that it was reached.
import { readdirSync, readFileSync, statfsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Limits, MB } from "../sandbox.js";
import type { Usage } from "../usage.js";

const TICKS_PER_SECOND = 100;
/** The columns of /proc/PID/stat that follow the name. */
const STAT = { firstTime: 11, threads: 17 };

/** A process may end at any moment, and its files with it. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const textOf = (path: string) => unlessGone(() => readFileSync(path, "latin1")) ?? "";
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

function statOf(process: string): string[] {
  const text = textOf(`${process}/stat`);
  return text === "" ? [] : text.slice(text.lastIndexOf(")") + 2).split(" ");
}

function bytesIn(path: string, rows: RegExp): number | undefined {
  const found = [...textOf(path).matchAll(rows)];
  return found.length > 0 ? sum(found.map((row) => Number(row[1]))) * 1024 : undefined;
}

const resident = (process: string) => bytesIn(`${process}/status`, /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm) ?? 0;
/** Counts once what forked processes share. It is slow to read. */
const proportional = (process: string) =>
  bytesIn(`${process}/smaps_rollup`, /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)/gm) ?? resident(process);

function bytesHeld(folder: string): number {
  const stats = unlessGone(() => statfsSync(folder));
  return stats ? (stats.blocks - stats.bfree) * stats.bsize : 0;
}

/** `init` is the host's ID for the sandbox's first process. Undefined while the sandbox is being built or is gone. */
export function measureNamespace(init: number, memoryFolders: readonly string[], limits: Limits): Usage | undefined {
  const root = `/proc/${init}/root`;
  const names = unlessGone(() =>
    statSync(`${root}/proc`).dev === statSync("/proc").dev ? undefined : readdirSync(`${root}/proc`),
  );
  if (!names) return undefined;
  const processes = names.filter((name) => /^\d/.test(name)).map((name) => `${root}/proc/${name}`);
  if (processes.length > limits.processes) return { processes: processes.length, memoryBytes: 0, cpuSeconds: 0 };
  const stats = processes.map(statOf);
  const files = sum(memoryFolders.map((folder) => bytesHeld(`${root}${folder}`)));
  const atMost = files + sum(processes.map(resident));
  return {
    processes: sum(stats.map((stat) => Number(stat[STAT.threads] ?? 0))),
    memoryBytes: atMost > limits.memory_mb * MB ? files + sum(processes.map(proportional)) : atMost,
    // User and system time, its own and that of the children that it has waited for.
    cpuSeconds:
      sum(stats.flatMap((stat) => stat.slice(STAT.firstTime, STAT.firstTime + 4).map(Number))) / TICKS_PER_SECOND,
  };
}

/** The kernel lets a namespace's first process end only after all the others. */
export async function namespaceEnded(bwrapExited: Promise<unknown>): Promise<void> {
  // A process that hangs in the kernel runs no more code, so it need not hold us for ever.
  await Promise.race([bwrapExited, sleep(10_000, undefined, { ref: false })]);
}

/** The CPUs that we may use, from a list such as `0-3,8`. */
export function allowedCpus(status = textOf("/proc/self/status")): number[] {
  const ranges = /^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1]?.split(",") ?? [];
  return ranges.flatMap((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}
