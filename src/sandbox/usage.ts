import type { Limit } from "../core/evidence.js";
import { type Limits, MB } from "./sandbox.js";

/** What all of a session's processes use at one moment. */
export interface Usage {
  processes: number;
  memoryBytes: number;
  cpuSeconds: number;
}

export function limitPassed({ processes, memoryBytes, cpuSeconds }: Usage, limits: Limits): Limit | undefined {
  if (processes > limits.processes) return "processes";
  if (memoryBytes > limits.memory_mb * MB) return "memory";
  return cpuSeconds > limits.seconds * limits.cpus ? "time" : undefined;
}
