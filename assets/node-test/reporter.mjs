// A node:test reporter that writes one line for each event.
import { relative, resolve } from "node:path";

const MESSAGE_LIMIT = 4000;
const line = (event, fields) => `${JSON.stringify({ event, ...fields })}\n`;

function messageOf({ details }) {
  const error = details?.error?.cause ?? details?.error;
  return String(error?.stack ?? error).slice(0, MESSAGE_LIMIT);
}

export default async function* report(events) {
  const ended = new Map();
  const stderr = new Map();
  const repeats = new Map();
  let results = [];
  let file = "";
  let stack = [];

  for await (const { type, data } of events) {
    const own = data?.file && relative(".", data.file);
    if (type === "test:stdout" && data.message.includes("repopilot:start")) {
      file = own;
      ended.set(file, false);
    }
    if (type === "test:stdout" && data.message.includes("repopilot:end")) ended.set(own, true);
    if (type === "test:stderr") stderr.set(own, `${stderr.get(own) ?? ""}${data.message}`.slice(-MESSAGE_LIMIT));

    const isFile = data?.nesting === 0 && data.file && resolve(data.name ?? "") === resolve(data.file);
    if (isFile && type === "test:fail") {
      ended.set(own, true);
      yield line("load_error", { file: own, message: stderr.get(own) || messageOf(data) });
    }
    if (isFile) continue;

    if (type === "test:start") {
      stack = stack.slice(0, data.nesting);
      const id = `${stack.at(-1)?.id ?? file}::${data.name}`;
      repeats.set(id, (repeats.get(id) ?? 0) + 1);
      stack.push({ id: repeats.get(id) > 1 ? `${id} #${repeats.get(id)}` : id, firstResult: results.length });
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { id, firstResult } = stack[data.nesting];
    const failed = type === "test:fail" && data.todo === undefined;
    const inside = results.slice(firstResult);
    if (failed && data.details?.error?.failureType === "hookFailed") {
      for (const result of inside) Object.assign(result, { outcome: "failed", message: messageOf(data) });
    }
    if (data.details?.type !== "suite" || (failed && !inside.some(({ outcome }) => outcome === "failed"))) {
      const outcome = failed ? "failed" : data.skip !== undefined || data.todo !== undefined ? "skipped" : "passed";
      results.push({ id, file, outcome, message: failed ? messageOf(data) : undefined });
    }
    if (data.nesting === 0) {
      yield results.map((result) => line("result", result)).join("");
      results = [];
    }
  }
  for (const [id, isDone] of ended) if (!isDone) yield line("selected", { id });
  yield line("end");
}
