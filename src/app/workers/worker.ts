import { messageOf, UserError } from "../../core/errors.js";
import type { Progress } from "../../core/run.js";
import type { ServerGrants } from "../../core/server-grants.js";
import { openSandbox } from "../../sandbox/sandboxes.js";
import type { Queue } from "../../store/queue.js";
import type { App } from "../app.js";
import { type Log, logRuns } from "../monitoring/log.js";
import { lackingGrants, registerWorker, unattendedRuns } from "./registry.js";
import { type Worker, workOnRun } from "./work-on-run.js";

const POLL_MS = 250;
const SWEEPS_PER_LEASE = 6;

export interface WorkerOptions {
  grants: ServerGrants;
  /** How many runs it works on at once. */
  concurrency: number;
  /** How long its steps get to end once `app.signal` aborts. */
  drainMs: number;
  log: Log;
}

interface ActiveRun {
  runId: string;
  stop: AbortController;
  ended: Promise<void>;
}

class ActiveRuns {
  private readonly open = new Set<ActiveRun>();
  private wake = () => {};

  constructor(
    private readonly app: App,
    private readonly worker: Worker,
    private readonly queue: Queue,
  ) {}

  get count(): number {
    return this.open.size;
  }

  start(runId: string): void {
    const stop = new AbortController();
    const progress: Progress = (message, kind) => {
      if (kind !== "passing") this.worker.log("info", "progress", { run_id: runId, message });
    };
    this.worker.log("info", "run-taken", { run_id: runId });
    const ended = workOnRun({ ...this.app, progress, signal: stop.signal }, this.worker, runId)
      .then((run) => run && this.queue.send([run]))
      .catch((error) => logError(this.worker.log, error, runId))
      .finally(() => {
        this.worker.log("info", "run-left", { run_id: runId });
        this.open.delete(active);
        this.wake();
      });
    const active: ActiveRun = { runId, stop, ended };
    this.open.add(active);
  }

  /** Waits for the work on one run to end, or for this long. */
  rest(ms: number): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
      setTimeout(resolve, ms);
    });
  }

  /** Each run is given back after its present step, or in the middle of it when the time is up. */
  async drain(withinMs: number): Promise<void> {
    const stop = (id?: string) => {
      for (const active of this.open) if (active.runId === (id ?? active.runId)) active.stop.abort();
    };
    using _afterStep = this.app.store.runs.updated.listen(({ after, stepSeconds }) => {
      if (stepSeconds !== undefined) stop(after.run.id);
    });
    const timer = setTimeout(stop, withinMs);
    await Promise.all([...this.open].map(({ ended }) => ended));
    clearTimeout(timer);
  }
}

function logError(log: Log, error: unknown, run_id?: string): void {
  const code = error instanceof UserError ? error.code : "internal";
  log(code.startsWith("run-") ? "info" : "error", code, { run_id, message: messageOf(error) });
}

/** Queues again whatever a dead worker, a lost message or a worker with fewer grants has left. */
async function sweep({ store }: App, queue: Queue, grants: ServerGrants): Promise<void> {
  const runs = await unattendedRuns(store);
  await queue.send(runs.filter(({ spec }) => lackingGrants(grants, spec).length === 0));
}

/** Takes runs from the queue until `app.signal` aborts, then drains. An outage of the store is waited out. */
export async function runWorker(
  app: App,
  { grants, concurrency, drainMs, log: plainLog }: WorkerOptions,
): Promise<void> {
  const { store, signal } = app;
  const queue = await store.queue();
  if (grants.run) await openSandbox(grants.sandbox);
  await using registered = await registerWorker(store, grants);
  const log: Log = (level, event, fields) => plainLog(level, event, { worker: registered.name, ...fields });
  using _logging = logRuns(app, log);
  const activeRuns = new ActiveRuns(app, { name: registered.name, grants, log }, queue);
  log("info", "worker-started", { store: store.location, concurrency, grants });

  let nextSweep = 0;
  const takeOne = async () => {
    if (performance.now() >= nextSweep) {
      nextSweep = performance.now() + store.leases.lengthMs / SWEEPS_PER_LEASE;
      await sweep(app, queue, grants);
    }
    return queue.take();
  };
  while (!signal.aborted) {
    const id = activeRuns.count < concurrency && (await takeOne().catch((error) => logError(log, error)));
    if (id) activeRuns.start(id);
    else await activeRuns.rest(POLL_MS);
  }
  log("info", "worker-draining", { runs: activeRuns.count });
  await activeRuns.drain(drainMs);
  log("info", "worker-stopped");
}
