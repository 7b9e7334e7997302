import type { Limit } from "../core/evidence.js";

/** Where things are inside every sandbox. Fixed paths keep test IDs, editable installs and build caches valid. */
export const INSIDE = {
  source: "/repopilot/src",
  environment: "/repopilot/env",
  output: "/repopilot/out",
  assets: "/repopilot/assets",
  home: "/tmp/home",
} as const;

/** Later mounts lie over earlier ones. */
export interface Mount {
  /** A file or folder of the host. Without one, the target is an empty, writable, throwaway folder. */
  source?: string;
  target: string;
  writable?: boolean;
}

export interface Limits {
  seconds: number;
  memory_mb: number;
  processes: number;
  cpus: number;
}

export const DEFAULT_LIMITS: Limits = { seconds: 900, memory_mb: 4096, processes: 1024, cpus: 4 };

/** The programs that a command needs. */
export interface Toolchain {
  /** Host folders and files, shown read-only at their own paths. A sandbox that runs an image ignores them. */
  paths: string[];
  /** Folders among those for PATH. */
  bin: string[];
  /** The Docker image that holds the same programs. */
  image: string;
}

export interface Command {
  argv: string[];
  cwd: string;
  /** The only variables besides PATH, HOME, TMPDIR and LANG. */
  env: Record<string, string>;
  /** Folders inside the sandbox that go on PATH before the toolchain's. */
  path?: string[];
  toolchain: Toolchain;
  mounts: Mount[];
  /** False leaves only the sandbox's own loopback. */
  network: boolean;
  limits: Limits;
  input?: string | Uint8Array | NodeJS.ReadableStream;
  /** Sees all of stdout as it comes, for event streams that must not be clipped. */
  onStdout?: (chunk: Buffer) => void;
  signal?: AbortSignal;
}

export interface Exit {
  code: number;
  /** stdout and stderr as they came: the start and the end, if there was too much. */
  output: string;
  limit?: Limit;
  duration_ms: number;
}

export interface Sandbox {
  name: string;
  /** Throws a `UserError` that says how to get this sandbox, if it cannot run here. */
  check(): Promise<void>;
  /** Resolves when every process of the command has ended. Rejects with the signal's reason if it is aborted. */
  run(command: Command): Promise<Exit>;
}
