// What the plug-ins for runners that load every file into one process share: names, selection and the events file.
const { readFileSync, writeFileSync } = require("node:fs");
const { relative, resolve } = require("node:path");
const { format } = require("node:util");

const { Progress } = require("./progress.cjs");

const MESSAGE_LIMIT = 4000;
// Tests may replace any of these.
const [root, later, exit, stringify] = [process.cwd(), setTimeout, process.exit.bind(process), JSON.stringify];

const ownPath = (path) => relative(root, resolve(root, path));

/** A test may throw anything. */
function messageOf(error) {
  const { stack, message = typeof error === "string" ? error : undefined } = Object(error);
  const parts = [stack, message].filter((part) => typeof part === "string" && part !== "");
  const text = parts.length > 1 && stack.includes(message) ? stack : parts.reverse().join("\n");
  return (text || format(error ?? "") || "It failed.").slice(0, MESSAGE_LIMIT);
}

/** "a::b" has the prefixes "a" and "a::b". */
const prefixesOf = (name) => name.split("::").map((_part, index, parts) => parts.slice(0, index + 1).join("::"));

class Recorder {
  /** Takes the run's settings out of the environment, so that no child process reports in its place. */
  constructor() {
    const { events, bail, selection } = JSON.parse(readFileSync(process.env.REPOPILOT_RUN, "utf8"));
    delete process.env.REPOPILOT_RUN;
    Object.assign(this, { events, bail, selection, tests: [], loadErrors: [], repeats: new Map() });
    this.progress = new Progress(events);
  }

  /** A test that must get an outcome, unless it is marked `isLeftOut`. */
  declare(path, names) {
    const [file, plain] = [ownPath(path), names.join("::")];
    const count = (this.repeats.get(`${file}::${plain}`) || 0) + 1;
    this.repeats.set(`${file}::${plain}`, count);
    const test = { file, name: count > 1 ? `${plain} #${count}` : plain };
    this.tests.push(test);
    return test;
  }

  begin({ file, name }) {
    this.progress.start(`${file}::${name}`);
  }

  /** A failure is final. */
  settle(test, outcome, message) {
    this.progress.finish(`${test.file}::${test.name}`, test.outcome ? 0 : 1);
    if (test.outcome !== "failed") Object.assign(test, { outcome, message });
  }

  /** `inSetup` says that its body never ran. */
  fail(test, error, inSetup) {
    if (test.outcome === "failed") return;
    this.progress.finish(`${test.file}::${test.name}`, test.outcome ? 0 : 1);
    Object.assign(test, { outcome: "failed", message: messageOf(error), in_setup: inSetup || undefined });
    this.hasFailedTest = true;
  }

  skipForOnly(test) {
    this.settle(test, "skipped", "Another test is marked `.only`.");
  }

  /** An error that no test answers for stands as a test of its own. */
  failOutsideTests(path, error) {
    this.fail(this.declare(path, ["(outside any test)"]), error);
  }

  failToLoad(path, error) {
    this.loadErrors.push({ file: ownPath(path), message: messageOf(error) });
    process.stderr.write(`${ownPath(path)} could not be loaded: ${messageOf(error)}\n`);
  }

  /** Leaves out those of `tests` that are not selected. Whatever it cannot find, it runs more for. */
  select(tests) {
    for (const test of tests) if (this.isUnloaded(test)) test.isLeftOut = true;
    if (!this.selection) return;
    const { files, names, canary } = this.selection;
    const patterns = files.map((source) => new RegExp(source));
    const known = [...new Set([...tests, ...this.loadErrors].map(({ file }) => file))];
    if (!patterns.every((pattern) => known.some((file) => pattern.test(file)))) return;
    const chosen = new Set(known.filter((file) => patterns.some((pattern) => pattern.test(file))));
    this.loadErrors = this.loadErrors.filter(({ file }) => chosen.has(file));
    const declared = new Set(tests.filter(({ file }) => chosen.has(file)).map(({ name }) => name));
    const prefixes = (names || []).map(prefixesOf);
    const wanted = names && prefixes.every((all) => all.some((name) => declared.has(name))) && new Set(prefixes.flat());
    const isWanted = ({ name }) => !wanted || wanted.has(name) || (canary && name.includes(canary));
    for (const test of tests) if (!chosen.has(test.file) || !isWanted(test)) test.isLeftOut = true;
  }

  /** It was declared before its file threw. */
  isUnloaded(test) {
    return this.loadErrors.some(({ file }) => file === test.file);
  }

  get pending() {
    return this.tests.filter(({ outcome, isLeftOut }) => !outcome && !isLeftOut);
  }

  get hasBailed() {
    return Boolean(this.bail && this.hasFailedTest);
  }

  get hasFailed() {
    return Boolean(this.hasFailedTest) || this.loadErrors.length > 0;
  }

  write() {
    const eventsOf = ({ file, name, outcome, message, in_setup, isLeftOut }) => {
      const id = `${file}::${name}`;
      if (outcome) return [{ event: "result", id, file, outcome, message, in_setup }];
      return isLeftOut || this.hasBailed ? [] : [{ event: "selected", id }];
    };
    const events = [
      ...this.tests.filter((test) => !this.isUnloaded(test)).flatMap(eventsOf),
      ...this.loadErrors.map((error) => ({ event: "load_error", ...error })),
      { event: "end" },
    ];
    writeFileSync(this.events, events.map((event) => `${stringify(event)}\n`).join(""));
  }

  /** For a runner whose exit code misses some failures, such as those that a plug-in hid from it. */
  writeAtExit() {
    this.write();
    if (this.hasFailed && !process.exitCode) process.exitCode = 1;
  }

  /** A test that failed, or was left out, may be the one that closes a server. */
  exitIfKeptAlive() {
    if (this.selection || this.hasFailed) later(() => exit(this.hasFailed ? 1 : process.exitCode), 2000).unref();
  }
}

module.exports = { Recorder };
