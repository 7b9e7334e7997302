// Work that stops when its time is up, and then has no answer.
import { availableParallelism } from "node:os";
import { together } from "../../core/collections.js";
import { deadlineIn } from "../../core/deadline.js";
import type { PreparedProject } from "../run-suite.js";

const MOST_WORKERS = 4;

export class Budget {
  private readonly over: AbortSignal;

  /** `outer` is a budget that this one is a part of. */
  constructor(
    seconds: number,
    private readonly cancelled: AbortSignal,
    outer?: Budget,
  ) {
    this.over = deadlineIn(seconds, outer?.over);
  }

  part(seconds: number): Budget {
    return new Budget(seconds, this.cancelled, this);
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

  /** Each item's answer, found a few at a time and in order. */
  async map<Item, T>(items: readonly Item[], work: (item: Item, index: number) => Promise<T>) {
    const answers: (T | undefined)[] = items.map(() => undefined);
    const queue = items.entries();
    const worker = async () => {
      for (const [index, item] of queue) answers[index] = await this.run(() => work(item, index));
    };
    await together(Array.from({ length: Math.min(MOST_WORKERS, availableParallelism()) }, worker));
    return answers;
  }
}
