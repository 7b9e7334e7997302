// Starts the project's AVA, and records the events that its reporters get. It has no way to name another reporter.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { Recorder } from "./recorder.cjs";

const CRASHES =
  /^(uncaught-exception|unhandled-rejection|worker-failed|internal-error|process-exit|missing-ava-import)$/;

function messageOf({ type, err = {}, stack, nonZeroExitCode, signal }) {
  const details = (err.formattedDetails ?? err.values ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  const parts = [err.message, ...details, err.formattedError, err.stack ?? stack].filter(Boolean);
  return stripVTControlCharacters(parts.join("\n") || `${type} ${nonZeroExitCode ?? signal ?? ""}`);
}

const recorder = new Recorder();
const files = new Map();
const stateOf = (path) => files.get(path) ?? files.set(path, { tests: new Map() }).get(path);
const selectedIn = ({ tests }) => [...tests.values()].filter(({ outcome }) => outcome !== "skipped");

/** A hook for one test has that test's title at the end of its own. */
function failHook(state, event) {
  const titles = [...state.tests.keys()].filter((title) => event.title.endsWith(` for ${title}`));
  const [title] = titles.sort((a, b) => b.length - a.length);
  for (const test of title ? [state.tests.get(title)] : selectedIn(state))
    recorder.fail(test, messageOf(event), !test.outcome);
}

function hear(event) {
  const { type, title, testFile } = event;
  if (!testFile) return;
  const state = stateOf(testFile);
  const test = state.tests.get(title);
  // A test that is declared and never selected was left out by `.only` or `--match`.
  if (type === "declared-test")
    state.tests.set(title, Object.assign(recorder.declare(testFile, [title]), { outcome: "skipped" }));
  if (type === "selected-test" && !event.skip && !event.todo) test.outcome = undefined;
  if (type === "selected-test") state.hasLoaded = true;
  if (type === "test-passed") recorder.settle(test, event.knownFailing ? "skipped" : "passed");
  if (type === "test-failed") recorder.fail(test, messageOf(event));
  if (type === "hook-failed") failHook(state, event);
  if (CRASHES.test(type) && !state.crash) state.crash = messageOf(event);
  if (event.forcedExit && !state.crash) state.crash = "AVA stopped this file: it made no progress in time.";
  if (type === "worker-finished" || type === "worker-failed") state.hasEnded = true;
}

function finish({ stats }) {
  for (const [file, state] of files) {
    if (!state.crash) continue;
    const pending = selectedIn(state).filter(({ outcome }) => !outcome);
    if (!state.hasLoaded) recorder.failToLoad(file, state.crash);
    else if (pending.length === 0) recorder.failOutsideTests(file, state.crash);
    // Of several that ran at once, nobody knows which one is to blame.
    for (const test of pending) recorder.fail(test, state.crash, pending.length > 1);
  }
  if ([...files.values()].filter(({ hasEnded }) => hasEnded).length < stats.files)
    recorder.declare("", ["(the remaining files)"]);
  recorder.write();
}

const main = createRequire(`${process.cwd()}/`).resolve("ava");
const folder = pathToFileURL(main.replace(/(\/entrypoints)?\/[^/]+$/, "/"));
const { prototype } = (await import(new URL("lib/run-status.js", folder))).default;
const { emitStateChange } = prototype;
let status;
prototype.emitStateChange = function (event) {
  status = this;
  hear(event);
  return emitStateChange.call(this, event);
};
process.on("exit", () => status && finish(status));

const { bin } = JSON.parse(readFileSync(new URL("package.json", folder), "utf8"));
await import(new URL(bin.ava ?? bin, folder));
