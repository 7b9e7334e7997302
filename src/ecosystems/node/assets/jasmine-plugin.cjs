// Loaded by `jasmine --require`. It records each spec, and lets the run go on past a file that cannot be loaded.
const { Recorder } = require("./recorder.cjs");

const SEED = "12345";

const messageOf = ({ failedExpectations }) =>
  failedExpectations.map(({ message, stack }) => `${message}\n${stack || ""}`).join("\n");

function record(recorder, env) {
  /** By Jasmine's ID: a spec's record, or the file, names and records of a suite. */
  const [specs, suites] = [new Map(), new Map()];
  function declare(file, around, { id, description, children }) {
    const names = [...around, description];
    if (!children) return [specs.set(id, recorder.declare(file, names)).get(id)];
    const inside = children.flatMap((child) => declare(file, names, child));
    suites.set(id, { file, names, inside });
    return inside;
  }

  const reporter = {
    specDone(result) {
      const own = specs.get(result.id);
      const message = messageOf(result);
      if (result.status === "failed") recorder.fail(own, message, message.startsWith("Not run because"));
      else if (!own.isLeftOut)
        recorder.settle(own, result.status === "passed" ? "passed" : "skipped", result.pendingReason || undefined);
    },
    suiteDone(result) {
      if (result.failedExpectations.length === 0) return;
      const { file, names, inside } = suites.get(result.id);
      const ran = inside.filter(({ outcome, isLeftOut }) => outcome !== "skipped" && !isLeftOut);
      for (const own of inside.length > 0 ? ran : [recorder.declare(file, names)]) {
        if (own.in_setup) own.outcome = undefined;
        recorder.fail(own, messageOf(result), !own.outcome);
      }
    },
    jasmineDone(result) {
      if (result.failedExpectations?.length > 0)
        recorder.failOutsideTests(recorder.tests[0]?.file ?? "", messageOf(result));
      process.on("exit", () => recorder.writeAtExit());
      recorder.exitIfKeptAlive();
    },
  };

  return {
    /** Takes what was declared since the last call to be this file's. */
    claim(file) {
      for (const child of env.topSuite().children)
        if (!specs.has(child.id) && !suites.has(child.id)) declare(file, [], child);
    },
    start() {
      recorder.select(recorder.tests);
      const { specFilter, seed } = env.configuration();
      env.configure({
        specFilter: (spec) => !specs.get(spec.id).isLeftOut && specFilter(spec),
        stopOnSpecFailure: Boolean(recorder.bail),
        // Both sides of a proof get the same order.
        seed: seed ?? SEED,
      });
      // Only now, since helpers often clear the reporters.
      env.addReporter(reporter);
    },
  };
}

if (process.env.REPOPILOT_RUN) {
  const recorder = new Recorder();
  const isJasmine = ({ id, exports }) => id.endsWith("/lib/jasmine.js") && exports.prototype?.loadSpecs;
  const { prototype } = Object.values(require.cache).find(isJasmine).exports;
  const { loadSpecs } = prototype;
  prototype.loadSpecs = function () {
    prototype.loadSpecs = loadSpecs;
    const { claim, start } = record(recorder, this.env);
    const files = this.specFiles;
    claim(this.helperFiles[0] ?? "");
    // Old versions load at once, and do not wait for a promise.
    const loadFrom = (index) => {
      this.specFiles = index < files.length ? [files[index]] : files;
      if (index === files.length) return start();
      const next = () => {
        claim(files[index]);
        return loadFrom(index + 1);
      };
      const fail = (error) => {
        recorder.failToLoad(files[index], error);
        return next();
      };
      let loading;
      try {
        loading = loadSpecs.call(this);
      } catch (error) {
        return fail(error);
      }
      return loading ? loading.then(next, fail) : next();
    };
    return loadFrom(0);
  };
}
