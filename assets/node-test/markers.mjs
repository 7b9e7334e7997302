// Loaded into each test file's process. Its lines tell the reporter which file the events between them belong to,
// and that the file ran out of work, which it does not if something calls process.exit.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (process.env.NODE_TEST_CONTEXT && isMainThread && !process.send) {
  writeSync(1, "repopilot:start\n");
  process.once("beforeExit", () => process.stdout.write("repopilot:end\n"));
}
