import type { Call } from "./calls.js";
import type { NewEvent } from "./events.js";
import type { StoredRun } from "./runs.js";

interface Topics {
  run: {
    before: StoredRun;
    after: StoredRun;
    event: NewEvent;
    /** How long the step took, when this is a move by the holder of a lease. */
    stepSeconds?: number;
  };
  call: { runId: string; call: Call };
}

/** What this process has committed, for its logs and metrics. A listener must not throw. */
export class Notifier {
  private readonly listeners: { [Topic in keyof Topics]: Set<(item: Topics[Topic]) => void> } = {
    run: new Set(),
    call: new Set(),
  };

  on<Topic extends keyof Topics>(topic: Topic, listener: (item: Topics[Topic]) => void): Disposable {
    this.listeners[topic].add(listener);
    return { [Symbol.dispose]: () => this.listeners[topic].delete(listener) };
  }

  notify<Topic extends keyof Topics>(topic: Topic, item: Topics[Topic]): void {
    for (const listener of this.listeners[topic]) listener(item);
  }
}
