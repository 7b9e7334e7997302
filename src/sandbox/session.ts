// The life of a session, which is the same in every sandbox: its limits, its signal, and the output of its commands.
import { setTimeout as sleep } from "node:timers/promises";
import type { Limit } from "../core/evidence.js";
import { checkWords } from "./command.js";
import { DiskGauge } from "./disk.js";
import { withHostPorts } from "./host-ports.js";
import { KeptOutput } from "./kept-output.js";
import { EXIT_KILLED, type Output } from "./process.js";
import {
  type Command,
  type Exit,
  MB,
  type Sandbox,
  type SandboxSession,
  type SessionCommand,
  type SessionSettings,
} from "./sandbox.js";
import { limitPassed, type Usage } from "./usage.js";

const LOOK_EVERY_MS = 100;
const ASK_EVERY_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** What one kind of sandbox does for a session. */
export interface Backend {
  /** The host's folders that the session can fill. */
  writable: string[];
  /** Resolves with the exit code. `output` goes on hearing what the command left in the background. */
  exec(command: Command, output: Output): Promise<number>;
  measure?(): Promise<Usage | undefined> | Usage | undefined;
  /** Called once. Ends every process, and so every `exec`. */
  end(): Promise<void>;
}

/** `reach` is for a limit that the sandbox holds by itself. */
type Start = (settings: SessionSettings, reach: (limit: Limit) => void) => Promise<Backend>;

/** `node` starts Node inside a sandbox that has a loopback of its own, where it relays the host's ports. */
export function sandboxOf(name: string, start: Start, node?: string): Sandbox {
  async function openAlone(settings: SessionSettings): Promise<SandboxSession> {
    checkWords(settings);
    settings.signal?.throwIfAborted();
    const session: Session = new Session(settings, await start(settings, (limit) => session.reach(limit)));
    return session;
  }
  const open = node ? withHostPorts(openAlone, node) : openAlone;
  return {
    name,
    open,
    async run(command) {
      await using session = await open(command);
      return await session.exec(command);
    },
  };
}

class Session implements SandboxSession {
  private readonly over = new AbortController();
  private readonly disk: DiskGauge;
  private readonly deadline: NodeJS.Timeout;
  private readonly watching: Promise<unknown>;
  private ending?: Promise<void>;
  private limit?: Limit;
  private failure?: { error: unknown };
  private outputBytes = 0;
  /** A look sees only the CPU time of commands that still run. */
  private readonly cpuSeconds = { seen: 0, ofEnded: 0 };

  constructor(
    private readonly settings: SessionSettings,
    private readonly backend: Backend,
  ) {
    const { limits, signal } = settings;
    this.disk = new DiskGauge(backend.writable, limits.disk_mb * MB);
    this.deadline = setTimeout(() => this.reach("time"), Math.min(limits.seconds * 1000, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", () => this.end(), { signal: this.over.signal });
    if (signal?.aborted) this.end();
    this.watching = Promise.all([
      this.repeat(() => this.lookAtUsage()),
      this.repeat(() => this.lookAtDisk()),
      this.repeat(() => this.lookAtTime(), ASK_EVERY_MS),
    ]);
  }

  async exec({ argv, cwd, env, input, onStdout }: SessionCommand): Promise<Exit> {
    const command = { ...this.settings, argv, cwd, input, env: { ...this.settings.env, ...env } };
    checkWords(command);
    const started = performance.now();
    const { code, output } = this.ending ? { code: EXIT_KILLED, output: "" } : await this.run(command, onStdout);
    const duration_ms = Math.round(performance.now() - started);
    if (!this.ending) await Promise.all([this.lookAtDisk(), this.keepCpuTime()]);
    await this.ending;
    this.settings.signal?.throwIfAborted();
    if (this.failure) throw this.failure.error;
    return { code: this.limit ? code || EXIT_KILLED : code, output, limit: this.limit, duration_ms };
  }

  reach(limit: Limit | undefined): void {
    if (!limit) return;
    this.limit ??= limit;
    this.end();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.end(), this.watching]);
  }

  private async run(command: Command, onStdout: SessionCommand["onStdout"]) {
    let kept: KeptOutput | undefined = new KeptOutput();
    const keep = (chunk: Buffer) => {
      kept?.add(chunk);
      this.outputBytes += chunk.length;
      if (this.outputBytes > command.limits.output_mb * MB) this.reach("output");
    };
    const stdout = (chunk: Buffer) => {
      keep(chunk);
      try {
        if (kept && chunk.length > 0) onStdout?.(chunk);
      } catch (error) {
        this.fail(error);
      }
    };
    const code = await this.backend.exec(command, { stdout, stderr: keep }).catch((error) => {
      this.fail(error);
      return EXIT_KILLED;
    });
    const output = kept.toString();
    kept = undefined;
    return { code, output };
  }

  private end(): Promise<void> {
    if (this.ending) return this.ending;
    this.over.abort();
    clearTimeout(this.deadline);
    this.ending = this.backend.end();
    // The next `exec`, or the disposal, reports it.
    this.ending.catch(() => {});
    return this.ending;
  }

  private fail(error: unknown): void {
    this.failure ??= { error };
    this.end();
  }

  private async lookAtUsage(): Promise<void> {
    const { ofEnded } = this.cpuSeconds;
    const usage = await this.backend.measure?.();
    if (!usage) return;
    this.cpuSeconds.seen = usage.cpuSeconds;
    this.reach(limitPassed({ ...usage, cpuSeconds: usage.cpuSeconds + ofEnded }, this.settings.limits));
  }

  private async keepCpuTime(): Promise<void> {
    const { seen } = this.cpuSeconds;
    if (seen === 0) return;
    await this.lookAtUsage();
    this.cpuSeconds.ofEnded += Math.max(0, seen - this.cpuSeconds.seen);
  }

  private async lookAtTime(): Promise<void> {
    if (await this.settings.isOverdue?.(this.outputBytes)) this.reach("time");
  }

  private async lookAtDisk(): Promise<void> {
    if (await this.disk.isOver()) this.reach("disk");
  }

  private async repeat(look: () => Promise<void>, everyMs = LOOK_EVERY_MS): Promise<void> {
    const { signal } = this.over;
    while (await sleep(everyMs, true, { signal }).catch(() => false)) {
      await look().catch((error) => this.fail(error));
    }
  }
}
