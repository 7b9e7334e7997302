// Loaded by `tape -r` or `node -r`. It records each test, and lets the run go on past a test or a file that throws.
const Module = require("node:module");
const { dirname, isAbsolute } = require("node:path");
const { inspect } = require("node:util");
const { catchInterruptions, declaringFile } = require("./in-process.cjs");
const { Recorder } = require("./recorder.cjs");

function messageOf({ name, operator, error, at, ...values }) {
  const compared = "expected" in values ? `expected ${inspect(values.expected)}, got ${inspect(values.actual)}` : "";
  return [`${operator}: ${name}`, compared, operator === "error" ? error?.stack : at].filter(Boolean).join("\n");
}

/** Tape's program loads each file itself: by `require`, or in later versions through a function of its own. */
function isolateFiles(recorder, folder) {
  const guarded = (file, load) => {
    const fail = (error) => {
      recorder.failToLoad(file, error);
      process.exitCode = 1;
    };
    try {
      const loaded = load();
      return loaded instanceof Promise ? loaded.catch(fail) : loaded;
    } catch (error) {
      return fail(error);
    }
  };
  const { _load } = Module;
  Module._load = function (request, parent, ...rest) {
    const load = () => _load.call(this, request, parent, ...rest);
    if (parent?.filename !== `${folder}/bin/tape`) return load();
    if (request === "./import-or-require") return (file) => guarded(file, () => load()(file));
    return isAbsolute(request) ? guarded(request, load) : load();
  };
}

function record(recorder, folder) {
  const records = new Map();
  const outermost = [];
  let running = [];
  let harness;
  let hasStarted = false;

  function watch(test, own, around) {
    records.set(test, own);
    const counts = { made: 0, skipped: 0 };
    const fail = (error) => {
      for (const each of [own, ...around]) recorder.fail(each, error);
    };
    test.on("test", (inner) => watch(inner, recorder.declare(own.file, [own.name, inner.name]), [own, ...around]));
    test.on("result", (result) => {
      if (typeof result === "string") return;
      counts[result.skip || result.todo ? "skipped" : "made"]++;
      if (!result.ok && !result.todo) fail(messageOf(result));
    });
    test.on("end", () => {
      running = running.filter((each) => each !== test);
      const isWaived = test._skip || test._todo || (counts.skipped > 0 && counts.made === 0);
      if (!own.isLeftOut) recorder.settle(own, isWaived ? "skipped" : "passed");
    });
  }

  function stop(error, test = running[running.length - 1]) {
    if (!test) return false;
    running = running.filter((each) => each !== test);
    // Its plan would only add a second failure, and a second end.
    test._plan = undefined;
    test.error(error || new Error("It threw nothing."));
    test.calledEnd = true;
    if (!test.ended) test._end();
    return true;
  }

  function start() {
    hasStarted = true;
    recorder.select(outermost);
    for (const [test, own] of records)
      if (harness._only && ![test, test.name].includes(harness._only) && !own.isLeftOut) recorder.skipForOnly(own);
  }

  const results = require(`${folder}/lib/results.js`).prototype;
  const { push } = results;
  results.push = function (test) {
    // The tests may make harnesses of their own.
    if (!harness) harness = this.once("done", () => recorder.exitIfKeptAlive());
    if (harness === this) {
      outermost.push(recorder.declare(declaringFile(), [test.name]));
      watch(test, outermost[outermost.length - 1], []);
    }
    return push.call(this, test);
  };

  const tests = require(`${folder}/lib/test.js`).prototype;
  const { run } = tests;
  tests.run = function () {
    const own = records.get(this);
    if (!own) return run.call(this);
    if (!hasStarted) start();
    if (recorder.hasBailed) own.isLeftOut = true;
    if (own.isLeftOut) this._skip = true;
    running.push(this);
    try {
      run.call(this);
    } catch (error) {
      stop(error, this);
    }
  };

  catchInterruptions(recorder, stop, () => {
    if (!hasStarted) start();
    for (const own of recorder.pending) recorder.fail(own, "Tape ended before it ran this test.", true);
  });
  process.on("exit", () => hasStarted && recorder.write());
}

if (process.env.REPOPILOT_RUN) {
  const recorder = new Recorder();
  const folder = dirname(require.resolve("tape", { paths: [process.cwd()] }));
  isolateFiles(recorder, folder);
  record(recorder, folder);
}
