// More suites than cores are no quicker, and their tests run into their own time limits.
import { availableParallelism, cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const LOOK_MS = 1000;
/** The base and the patch run side by side on any machine, so that a busy one bears on both alike. */
const LEAST_AT_ONCE = 2;

const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0);

/** Whether half a core stays idle, as it does while suites mostly wait. */
async function hasIdleCore(): Promise<boolean> {
  const before = idleMs();
  await sleep(LOOK_MS, undefined, { ref: false });
  return idleMs() - before > LOOK_MS / 2;
}

/** Starts suites in the order asked for: one for each core, and more while the machine has time for them. */
export class SuiteQueue {
  private running = 0;
  private admitted = Promise.resolve();
  private onEnd = () => {};

  constructor(
    private readonly atOnce = Math.max(LEAST_AT_ONCE, availableParallelism()),
    private readonly hasRoom = hasIdleCore,
  ) {}

  async run<T>(suite: () => Promise<T>): Promise<T> {
    this.admitted = this.admitted.then(() => this.admit());
    await this.admitted;
    try {
      return await suite();
    } finally {
      this.running--;
      this.onEnd();
    }
  }

  private async admit(): Promise<void> {
    while (this.running >= this.atOnce) {
      const ended = new Promise<false>((resolve) => {
        this.onEnd = () => resolve(false);
      });
      if (await Promise.race([ended, this.hasRoom()])) break;
    }
    this.running++;
  }
}
