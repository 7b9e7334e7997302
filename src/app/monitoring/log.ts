import { redact } from "../../core/secrets.js";
import type { App } from "../app.js";

export type Log = (level: "info" | "error", event: string, fields?: Record<string, unknown>) => void;

/** One JSON object a line, with recognised secrets redacted. */
export function jsonLog(stream: { write(line: string): unknown }): Log {
  const redacted = (_key: string, value: unknown) => (typeof value === "string" ? redact(value) : value);
  return (level, event, fields) => {
    stream.write(`${JSON.stringify({ time: new Date(), level, event, ...fields }, redacted)}\n`);
  };
}

/** Logs each change that this process makes to a run. */
export function logRuns({ store }: App, log: Log): Disposable {
  return store.runs.updated.listen(({ after: { run }, event, stepSeconds }) => {
    log("info", event.type, { run_id: run.id, seq: run.version, ...event.data, seconds: stepSeconds });
  });
}
