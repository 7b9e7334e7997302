// Drives the runs that were started, approved or resumed through the server. Other runs are left to their owners.

import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf, UserError } from "../../core/errors.js";
import { redact } from "../../core/secrets.js";
import { resume } from "../../run/decisions.js";
import { setAside } from "../../run/drive.js";
import { isDue } from "../../run/retries.js";
import { isWorking } from "../../run/transitions.js";
import { leaseOfRun } from "../../store/leases.js";
import type { StoredRun } from "../../store/runs.js";
import type { App } from "../app.js";
import { driveRun } from "../runs/drive.js";

/** The IDs are stored, so that the next server goes on with them. */
const TOPIC = "served";
const LOOK_EVERY_MS = 1000;

export interface BackgroundOptions {
  concurrency: number;
  /** False for a run that needs more than this server was started with. */
  mayDrive(stored: StoredRun): Promise<boolean>;
  onError(error: unknown, runId?: string): void;
}

export class Background implements AsyncDisposable {
  private readonly active = new Map<string, { done: Promise<void>; progress?: string }>();
  private readonly stopping = new AbortController();
  private readonly app: App;
  private readonly loop: Promise<void>;
  private nudged = new AbortController();

  constructor(
    app: App,
    private readonly options: BackgroundOptions,
  ) {
    this.app = { ...app, signal: AbortSignal.any([app.signal, this.stopping.signal]) };
    this.app.signal.addEventListener("abort", () => this.nudged.abort());
    this.loop = this.keepLooking();
  }

  async adopt(id: string): Promise<void> {
    await this.app.store.notes.set(TOPIC, id, true);
    this.nudged.abort();
  }

  async hasAdopted(id: string): Promise<boolean> {
    return (await this.app.store.notes.get(TOPIC, id)) !== undefined;
  }

  /** What a run is doing now, if this process drives it. */
  progressOf(id: string): string | undefined {
    return this.active.get(id)?.progress;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.stopping.abort();
    await this.loop;
    await Promise.all([...this.active.values()].map(({ done }) => done));
  }

  private async keepLooking(): Promise<void> {
    while (!this.app.signal.aborted) {
      this.nudged = new AbortController();
      await this.look().catch((error) => this.options.onError(error));
      await sleep(LOOK_EVERY_MS, undefined, { signal: this.nudged.signal }).catch(() => {});
    }
  }

  private async look(): Promise<void> {
    for (const id of (await this.app.store.notes.all(TOPIC)).keys()) {
      if (this.active.size >= this.options.concurrency || this.app.signal.aborted) return;
      if (!this.active.has(id)) await this.attend(id).catch((error) => this.options.onError(error, id));
    }
  }

  private async attend(id: string): Promise<void> {
    const { store } = this.app;
    if ((await store.runs.versionOf(id)) === undefined) return store.notes.delete(TOPIC, id);
    const stored = await store.runs.get(id);
    const { state, version } = stored.run;
    if (!isWorking(state) && state !== "PAUSED_QUOTA") {
      await store.notes.delete(TOPIC, id);
      // A person may have approved it just now.
      if ((await store.runs.versionOf(id)) !== version) await this.adopt(id);
      return;
    }
    if (!isWorking(state) && !isDue(stored.run, new Date())) return;
    if ((await store.leases.isHeld(leaseOfRun(id))) || !(await this.options.mayDrive(stored))) return;
    await resume(store, stored);
    this.active.set(id, { done: this.drive(id) });
  }

  private async drive(id: string): Promise<void> {
    const progress = (message: string) => Object.assign(this.active.get(id) ?? {}, { progress: redact(message) });
    try {
      await driveRun({ ...this.app, progress }, id);
      this.nudged.abort();
    } catch (error) {
      if (hasCode(error, "run-busy", "lease-lost") || this.app.signal.aborted) return;
      this.options.onError(error, id);
      if (hasCode(error, "store-unavailable", "store-busy")) return;
      await this.giveUp(id, error).catch((failure) => this.options.onError(failure, id));
    } finally {
      this.active.delete(id);
    }
  }

  private async giveUp(id: string, error: unknown): Promise<void> {
    const { store } = this.app;
    if (await store.leases.isHeld(leaseOfRun(id))) return;
    await store.notes.delete(TOPIC, id);
    await setAside(
      store,
      id,
      messageOf(error),
      error instanceof UserError ? error.hint : "Resume the run to try again.",
    );
  }
}
