// A Vitest reporter that writes one line for each event, when the run is over.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { relative } from "node:path";

const { Progress } = createRequire(import.meta.url)("./progress.cjs");

const MESSAGE_LIMIT = 4000;
const destination = process.env.REPOPILOT_EVENTS;
delete process.env.REPOPILOT_EVENTS;

function messageOf({ result }) {
  const messages = (result?.errors ?? []).map(({ name, message, stack }) =>
    typeof stack === "string" && stack.includes(message) ? stack : `${name}: ${message}`,
  );
  return messages.join("\n").slice(0, MESSAGE_LIMIT) || undefined;
}

const hasFailed = ({ result }) => result?.state === "fail";

/** `around` is the failure of a hook in a suite that holds the task. */
function* eventsOf(task, id, file, around) {
  if (task.tasks) {
    const failure = around ?? (hasFailed(task) ? messageOf(task) : undefined);
    if (task.tasks.length === 0 && failure) {
      yield task.filepath
        ? { event: "load_error", file, message: failure }
        : { event: "result", id, file, outcome: "failed", message: failure };
    }
    const repeats = new Map();
    for (const inner of task.tasks) {
      const count = (repeats.get(inner.name) ?? 0) + 1;
      repeats.set(inner.name, count);
      yield* eventsOf(inner, `${id}::${inner.name}${count > 1 ? ` #${count}` : ""}`, file, failure);
    }
    return;
  }
  const state = task.result?.state;
  const isSkipped = state === "skip" || task.mode === "skip" || task.mode === "todo";
  if (hasFailed(task) || around)
    yield { event: "result", id, file, outcome: "failed", message: messageOf(task) ?? around };
  else if (isSkipped || state === "pass")
    yield { event: "result", id, file, outcome: isSkipped || task.fails ? "skipped" : "passed" };
  else yield { event: "selected", id };
}

function write(files) {
  const events = files.flatMap((task) => {
    const file = relative(".", task.filepath);
    const names = [file, task.projectName, task.meta?.typecheck && "(types)"].filter(Boolean);
    const isDone =
      task.mode === "skip" || task.mode === "todo" || ["pass", "fail", "skip"].includes(task.result?.state);
    return [...eventsOf(task, names.join("::"), file), ...(isDone ? [] : [{ event: "selected", id: file }])];
  });
  writeFileSync(destination, [...events, { event: "end" }].map((event) => `${JSON.stringify(event)}\n`).join(""));
}

export default class Reporter {
  progress = new Progress(destination);

  onTestModuleQueued({ moduleId }) {
    this.progress.start(relative(".", moduleId));
  }

  onTestModuleEnd({ moduleId, children }) {
    this.progress.finish(relative(".", moduleId), [...children.allTests()].length);
  }

  /** Vitest 3 and before. */
  onFinished(files = []) {
    write(files);
  }

  onTestRunEnd(modules) {
    write(modules.map(({ task }) => task));
  }
}
