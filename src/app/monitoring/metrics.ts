import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { now } from "../../store/schema.js";
import type { Store } from "../../store/store.js";
import type { App } from "../app.js";
import { liveWorkers, unattendedRuns } from "../workers/registry.js";

const STEP_BUCKETS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];

export interface Metrics extends Disposable {
  contentType: string;
  /** In Prometheus's text format. */
  render(): Promise<string>;
}

/** Read from the store at each scrape, so every process reports the same values. */
function addStoreGauges(store: Store, registers: Registry[]): void {
  const gauge = (name: string, help: string, read: () => Promise<number>) =>
    new Gauge({
      name,
      help,
      registers,
      async collect() {
        this.set(await read());
      },
    });
  gauge("repopilot_workers", "Workers that are alive.", async () => (await liveWorkers(store)).length);
  gauge("repopilot_queue_depth", "Runs that have a step due and wait for a worker.", async () => {
    const waiting = await unattendedRuns(store);
    return waiting.filter(({ wake_at = "" }) => wake_at <= now()).length;
  });
  new Gauge({
    name: "repopilot_runs",
    help: "Runs in the store, by state.",
    labelNames: ["state"],
    registers,
    async collect() {
      const counts = await store.runs.countByState();
      this.reset();
      for (const { state, count } of counts) this.set({ state }, count);
    },
  });
}

/** Counts what this process does from now on. */
export function openMetrics({ store }: App): Metrics {
  const registry = new Registry();
  const registers = [registry];
  addStoreGauges(store, registers);
  const steps = new Histogram({
    name: "repopilot_step_seconds",
    help: "Time that a step took, by the state that it ran in.",
    labelNames: ["state"],
    buckets: STEP_BUCKETS,
    registers,
  });
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name, help, labelNames, registers });
  const verdicts = counter("repopilot_verdicts_total", "Verdicts given.", "verdict");
  const cost = counter("repopilot_cost_usd_total", "Cost of the calls to models and agents that have ended.");
  const tokens = counter("repopilot_tokens_total", "Tokens of those calls.", "direction");

  const subscriptions = [
    store.runs.updated.listen(({ before, after, stepSeconds }) => {
      if (stepSeconds !== undefined) steps.observe({ state: before.run.state }, stepSeconds);
      for (const [index, { verdict }] of after.attempts.entries()) {
        if (verdict && verdict !== before.attempts[index]?.verdict) verdicts.inc({ verdict });
      }
    }),
    store.calls.saved.listen(({ call }) => {
      if (!call.ended_at) return;
      // A provider's figures are not ours to trust, and a counter throws at a negative one.
      const amount = (value = 0) => (Number.isFinite(value) && value > 0 ? value : 0);
      cost.inc(amount(call.cost_usd));
      tokens.inc({ direction: "input" }, amount(call.input_tokens));
      tokens.inc({ direction: "output" }, amount(call.output_tokens));
    }),
  ];
  return {
    contentType: registry.contentType,
    render: () => registry.metrics(),
    [Symbol.dispose]() {
      for (const subscription of subscriptions) subscription[Symbol.dispose]();
    },
  };
}
