// A node:test reporter that writes one line for each event, when the run is over.
import { readFileSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { format } from "node:util";
import { Progress } from "./progress.cjs";

// No pattern here may start with the sandbox's root folder, which seatbelt rewrites in text files.
const MARK = /(?:repopilot):(end|crash)\n?/;
const MESSAGE_LIMIT = 4000;
const destination = process.env.REPOPILOT_EVENTS;
delete process.env.REPOPILOT_EVENTS;
const line = (event, fields) => `${JSON.stringify({ event, ...fields })}\n`;

function messageOf({ details }) {
  const error = details?.error?.cause ?? details?.error;
  // A test may throw anything, and `String` fails on an object with no prototype.
  return (typeof error?.stack === "string" ? error.stack : format(error)).slice(0, MESSAGE_LIMIT);
}

/** A file that asserts at its top level, as against a helper that happens to lie among the tests. */
function isScript(path) {
  try {
    return /^(await )?assert\b/m.test(readFileSync(path, "utf8"));
  } catch {
    return false;
  }
}

function unrunIn({ files }) {
  const unrun = ({ lines }) => lines.filter(({ count }) => count === 0).map((each) => each.line);
  return Object.fromEntries(files.filter(({ lines }) => lines).map((file) => [relative(".", file.path), unrun(file)]));
}

/** Names each test by its file and the tests around it. An event's own `file` may be a helper's. */
class Tests {
  repeats = new Map();
  stack = [];
  results = [];

  start(file, { name, nesting }) {
    this.stack.length = nesting;
    const id = `${this.stack.at(-1)?.id ?? file}::${name}`;
    const count = (this.repeats.get(id) ?? 0) + 1;
    this.repeats.set(id, count);
    this.stack.push({ id: count > 1 ? `${id} #${count}` : id, file, firstResult: this.results.length });
  }

  finish(data, hasFailed) {
    const { id, file, firstResult } = this.stack[data.nesting];
    const isWaived = [data.skip, data.todo, data.expectFailure].some((mark) => mark !== undefined && mark !== false);
    const failed = hasFailed && data.todo === undefined;
    const inside = this.results.slice(firstResult);
    const ran = inside.filter(({ outcome }) => outcome !== "skipped");
    if (failed && data.details?.error?.failureType === "hookFailed") {
      for (const result of ran) Object.assign(result, { outcome: "failed", message: messageOf(data) });
    }
    // A suite is a result only when none of its tests answers for its failure. Node 20 runs the hooks of one whose
    // tests are all filtered out.
    const isAnswered = ran.some(({ outcome }) => outcome === "failed") || (inside.length > 0 && ran.length === 0);
    if (data.details?.type === "suite" && (!failed || isAnswered)) return;
    const outcome = failed ? "failed" : isWaived ? "skipped" : "passed";
    const reason = typeof data.skip === "string" ? data.skip : undefined;
    const inSetup = failed && /^(hookFailed|cancelledByParent)$/.test(data.details?.error?.failureType);
    this.results.push({
      id,
      file,
      outcome,
      message: failed ? messageOf(data) : reason,
      in_setup: inSetup || undefined,
    });
  }
}

/** A file's process must run out of work, or else fail. */
function endingOf(file, { ending, failure, stderr }) {
  if (failure || ending === "crash") return line("load_error", { file, message: stderr || failure || "It crashed." });
  return ending ? "" : line("selected", { id: `${file}::(the rest of the file)` });
}

export default async function* report(events) {
  const files = new Map();
  const stateOf = (path) => files.get(path) ?? files.set(path, { stderr: "" }).get(path);
  const tests = new Tests();
  const progress = new Progress(destination);
  const lines = [];
  let current = "";
  let isOver = false;
  // With --test-force-exit, Node 20 does not wait for what a reporter yields.
  process.once("exit", () => {
    const results = tests.results.map((result) => line("result", result));
    const endings = [...files].map(([file, state]) => endingOf(file, state));
    if (isOver) writeFileSync(destination, [...results, ...lines, ...endings, line("end")].join(""));
  });

  for await (const { type, data } of events) {
    const own = data?.file && relative(".", data.file);
    isOver ||= type === "test:plan" && !own;
    if (type === "test:stdout" && data.message.includes("repopilot:start")) {
      current = own;
      stateOf(own);
    }
    if (type === "test:stderr") {
      const [mark, ending] = MARK.exec(data.message) ?? [""];
      const state = stateOf(own);
      state.ending ??= ending;
      state.stderr = `${state.stderr}${data.message.replace(mark, "")}`.slice(-MESSAGE_LIMIT);
    }
    if (type === "test:coverage") lines.push(line("unrun", { files: unrunIn(data.summary) }));
    const isFile = data?.nesting === 0 && own && resolve(data.name ?? "") === resolve(data.file);
    const running = isFile ? own : `${own}::${data?.name}`;
    if (type === "test:dequeue") progress.start(running);
    if (type === "test:complete") progress.finish(running, isFile ? 0 : 1);
    if (isFile) {
      if (type === "test:fail") stateOf(own).failure = messageOf(data);
      // Its exit code is all that such a file shows, and that proves no pass.
      if (type === "test:pass" && isScript(own))
        lines.push(line("result", { id: own, file: own, outcome: "skipped", exit_code: 0 }));
    } else if (type === "test:start") {
      tests.start(current, data);
    } else if (type === "test:pass" || type === "test:fail") {
      tests.finish(data, type === "test:fail");
    }
  }
  yield "";
}
