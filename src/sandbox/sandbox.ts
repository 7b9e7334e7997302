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

/** Each is for all of a session's processes together. */
export interface Limits {
  seconds: number;
  /** Files in the sandbox's own throwaway folders count. */
  memory_mb: number;
  /** Threads count. */
  processes: number;
  cpus: number;
  /** What the writable mounts may hold. */
  disk_mb: number;
  output_mb: number;
}

export const DEFAULT_LIMITS: Limits = {
  seconds: 900,
  memory_mb: 4096,
  processes: 1024,
  cpus: 4,
  disk_mb: 8192,
  output_mb: 1024,
};

export const MB = 1024 * 1024;

/** The programs that a command needs. */
export interface Toolchain {
  /** Host folders and files, shown read-only at their own paths. A sandbox that runs an image ignores them. */
  paths: string[];
  /** Folders among those for PATH. */
  bin: string[];
  /** The Docker image that holds the same programs. */
  image: string;
}

/** What all the commands of a session share. */
export interface SessionSettings {
  /** The only variables besides PATH, HOME, TMPDIR, LANG and an image's own. The host's process list shows none. */
  env: Record<string, string>;
  /** Folders inside the sandbox that go on PATH before the toolchain's. */
  path?: string[];
  toolchain: Toolchain;
  mounts: Mount[];
  /** False leaves only the sandbox's own loopback. */
  network: boolean;
  /** Ports of the host's loopback that a session without the network can reach on its own. The toolchain needs our Node. */
  hostPorts?: number[];
  /** For an agent's program, which needs more of macOS than tests get: pseudo-terminals, and these system services. */
  macServices?: string[];
  /** The time counts from the session's start, between commands too. */
  limits: Limits;
  /** Asked twice a second. True ends the session as its time limit would. */
  isOverdue?(outputBytes: number): Promise<boolean>;
  signal?: AbortSignal;
}

export interface SessionCommand {
  argv: string[];
  cwd: string;
  /** Set over the session's variables. */
  env?: Record<string, string>;
  input?: string | Uint8Array | NodeJS.ReadableStream;
  /** Sees all of stdout as it comes, for event streams that must not be clipped. */
  onStdout?: (chunk: Buffer) => void;
}

/** A command with a session of its own. */
export type Command = SessionSettings & SessionCommand;

export interface Exit {
  code: number;
  /** stdout and stderr as they came: the start and the end, if there was too much. */
  output: string;
  /** The limit that ended the session. The code is then never 0. */
  limit?: Limit;
  duration_ms: number;
}

/** One loopback, /tmp, home and set of limits. Disposal resolves when every process has ended. */
export interface SandboxSession extends AsyncDisposable {
  /**
   * Resolves when the command itself has ended. What it leaves in the background lives on, and its later output is
   * dropped. After a limit, nothing more runs and the answer is that limit. Rejects with an aborted signal's reason.
   */
  exec(command: SessionCommand): Promise<Exit>;
}

export interface Sandbox {
  name: string;
  open(settings: SessionSettings): Promise<SandboxSession>;
  /** Resolves when every process of the command has ended. Rejects with the signal's reason if it is aborted. */
  run(command: Command): Promise<Exit>;
}
