// Work that stops when its time is up, and then has no answer.
import { deadlineIn } from "../../core/deadline.js";
import type { PreparedProject } from "../run-suite.js";
import { inParallel } from "./workers.js";

export class Budget {
  private readonly over: AbortSignal;

  constructor(
    seconds: number,
    private readonly cancelled: AbortSignal,
  ) {
    this.over = deadlineIn(seconds);
  }

  /** A project whose sessions end with this budget. */
  bound(prepared: PreparedProject): PreparedProject {
    return { ...prepared, signal: AbortSignal.any([prepared.signal, this.over]) };
  }

  /** Undefined if the time ran out. */
  async run<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (this.over.aborted) return undefined;
    return work().catch((error) => (this.over.aborted && !this.cancelled.aborted ? undefined : Promise.reject(error)));
  }

  /** Works on a few items at a time, in order, for as long as there is time. */
  async each<Item>(items: readonly Item[], work: (item: Item, index: number) => Promise<void>): Promise<void> {
    await inParallel(items, (item, index) => this.run(() => work(item, index)));
  }
}
