// A Playwright reporter that records each test, when the run is over.
const { stripVTControlCharacters } = require("node:util");
const { Recorder } = require("./recorder.cjs");

const textOf = ({ stack, message, value }) => stripVTControlCharacters(stack || message || value || "");

/** The test file that a load error names. It may have been thrown in a module that this imports. */
function fileOf(error) {
  const named = [...textOf(error).matchAll(/\/[^\s:()'"]+\.[cm]?[jt]sx?\b/g)].map(([path]) =>
    path.replace(/^\/+/, "/"),
  );
  const isTest = (path) => /\.(spec|test)\.\w+$/.test(path) && !path.includes("/node_modules/");
  return [error.location?.file ?? "", ...named].find(isTest) ?? "";
}

const failedInSetup = ({ steps }) => steps.some(({ title, error }) => error && title === "Before Hooks");

module.exports = class Reporter {
  recorder = new Recorder();
  errors = [];
  tests = [];

  printsToStdio() {
    return false;
  }

  onBegin(_settings, suite) {
    this.tests = suite.allTests();
  }

  onError(error) {
    this.errors.push(error);
  }

  record(test, hasFailures) {
    const { recorder } = this;
    let file = test.parent;
    while (file.parent?.parent?.parent) file = file.parent;
    const [, project, , ...titles] = test.titlePath();
    const own = recorder.declare(file.location.file, project ? [project, ...titles] : titles);
    const last = test.results[test.results.length - 1];
    const outcome = test.outcome();
    const reason = test.annotations.find(({ type }) => type === "skip" || type === "fixme")?.description;
    if (outcome === "unexpected")
      recorder.fail(own, last.errors.map(textOf).join("\n") || `It ${last.status}.`, failedInSetup(last));
    else if (test.expectedStatus !== "passed") recorder.settle(own, "skipped", reason);
    else if (outcome !== "skipped") recorder.settle(own, "passed");
    // A serial group and a project's dependents stop at a failure.
    else if (hasFailures && !recorder.bail) recorder.fail(own, "It did not run, since a test before it failed.", true);
  }

  onEnd() {
    const { recorder, tests } = this;
    const hasFailures = tests.some((test) => test.outcome() === "unexpected");
    for (const test of tests) this.record(test, hasFailures);
    for (const error of this.errors) {
      if (tests.length === 0) recorder.failToLoad(fileOf(error), textOf(error));
      else if (!recorder.hasBailed) recorder.failOutsideTests(fileOf(error) || recorder.tests[0].file, textOf(error));
    }
    recorder.write();
  }
};
