// A Jest reporter that writes one line for each event, when the run is over.
const { writeFileSync } = require("node:fs");
const { relative } = require("node:path");
const { stripVTControlCharacters } = require("node:util");

const { Progress } = require("./progress.cjs");

const MESSAGE_LIMIT = 4000;
const destination = process.env.REPOPILOT_EVENTS;
delete process.env.REPOPILOT_EVENTS;

const clipped = (text) => stripVTControlCharacters(text).slice(0, MESSAGE_LIMIT);

function eventsOf({ testFilePath, displayName, testResults, testExecError, failureMessage }) {
  const file = relative(".", testFilePath);
  // With results beside it, this is a failure of `afterAll`.
  const around = testExecError && clipped(failureMessage || testExecError.message);
  if (around && testResults.length === 0) return [{ event: "load_error", file, message: around }];
  const repeats = new Map();
  return testResults.map(({ ancestorTitles, title, status, failing, failureMessages }) => {
    const name = [file, ...(displayName ? [displayName.name] : []), ...ancestorTitles, title].join("::");
    repeats.set(name, (repeats.get(name) ?? 0) + 1);
    const id = repeats.get(name) > 1 ? `${name} #${repeats.get(name)}` : name;
    if (status !== "failed" && !around) {
      return { event: "result", id, file, outcome: status === "passed" && !failing ? "passed" : "skipped" };
    }
    return { event: "result", id, file, outcome: "failed", message: clipped(failureMessages.join("\n")) || around };
  });
}

module.exports = class Reporter {
  constructor() {
    this.progress = new Progress(destination);
  }

  onTestStart({ path }) {
    this.progress.start(relative(".", path));
  }

  onTestResult({ path }, { testResults }) {
    this.progress.finish(relative(".", path), testResults.length);
  }

  onRunComplete(_contexts, { testResults, numTotalTestSuites }) {
    const unrun = testResults.length < numTotalTestSuites ? [{ event: "selected", id: "(the remaining files)" }] : [];
    const events = [...testResults.flatMap(eventsOf), ...unrun, { event: "end" }];
    writeFileSync(destination, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  }
};
