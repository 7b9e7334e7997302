// Keeps one small file up to date with how many tests are done, and which tests or files are running.
const { openSync, writeSync } = require("node:fs");
const { dirname, join } = require("node:path");

// Tests may replace this.
const { stringify } = JSON;

class Progress {
  constructor(events) {
    this.path = join(dirname(events), "progress");
    this.running = new Set();
    this.done = 0;
  }

  start(name) {
    this.running.add(name);
    this.write();
  }

  finish(name, tests = 1) {
    this.running.delete(name);
    this.done += tests;
    this.write();
  }

  /** Only the first line counts, so the rest of a longer one may stay. */
  write() {
    this.descriptor = this.descriptor || openSync(this.path, "w");
    writeSync(this.descriptor, `${stringify({ done: this.done, running: [...this.running] })}\n`, 0);
  }
}

module.exports = { Progress };
