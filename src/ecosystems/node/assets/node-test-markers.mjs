// Loaded into each test file's process. Its lines tell the reporter which file the events between them belong to,
// and how the process ended: one that calls process.exit(0) does not run out of work.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

/** With --test-force-exit it is the runner that calls process.exit, once the tests are done. */
function isRunnerExiting() {
  const frames = new Error().stack.split("\n");
  return /node:internal\/test_runner\//.test(frames[frames.findIndex((frame) => /process\.exit\b/.test(frame)) + 1]);
}

if (process.env.NODE_TEST_CONTEXT && isMainThread && !process.send) {
  delete process.env.REPOPILOT_EVENTS;
  let hasEnded = false;
  const mark = (word) => {
    if (!hasEnded) process.stderr.write(`repopilot:${word}\n`);
    hasEnded = true;
  };
  writeSync(1, "repopilot:start\n");
  process.once("beforeExit", () => mark("end"));
  process.once("exit", (code) => {
    if (isRunnerExiting()) mark("end");
    else if (code !== 0) mark("crash");
  });
}
