// Loaded by `uvu -r` or `node -r`. uvu has no events, so this wraps the functions of each suite that it queues.
const { existsSync } = require("node:fs");
const { dirname } = require("node:path");
const { pathToFileURL } = require("node:url");
const { catchInterruptions, declaringFile } = require("./in-process.cjs");
const { Recorder } = require("./recorder.cjs");

const NOTHING_RAN = [true, 0, 0, 0];

/** Stands in for uvu's own loader, which stops at the first file that throws. */
function isolateFiles(recorder, folder) {
  if (!existsSync(`${folder}/run/index.js`)) return;
  // uvu takes files for CommonJS if the project preloads anything.
  const requires = process.argv.filter((word) => /^(-r|--require)\b/.test(word)).length > 1;
  require(`${folder}/run/index.js`).run = async (suites) => {
    globalThis.UVU_DEFER = 1;
    const uvu = require(`${folder}/dist/index.js`);
    for (const { name, file } of suites) {
      globalThis.UVU_INDEX = globalThis.UVU_QUEUE.push([name]) - 1;
      try {
        await (requires ? require(file) : import(pathToFileURL(file).href));
      } catch (error) {
        recorder.failToLoad(file, error);
      }
    }
    await uvu.exec();
    recorder.exitIfKeptAlive();
  };
}

function record(recorder) {
  let hasStarted = false;
  let interrupt;

  function start() {
    if (!hasStarted) recorder.select(recorder.tests);
    hasStarted = true;
  }

  const guarded = (work, onError) => async (state) => {
    try {
      await new Promise((resolve, reject) => {
        interrupt = reject;
        Promise.resolve(work(state)).then(resolve, reject);
      });
    } catch (error) {
      onError(error?.details ? `${error.stack}\n${error.details}` : error);
      throw error instanceof Error ? error : new Error("It threw something that is no error.");
    } finally {
      interrupt = undefined;
    }
  };

  async function runSuite(suite, records, run) {
    start();
    const isIn = (test) => !records.get(test).isLeftOut && !recorder.hasBailed;
    if (suite.only.length > 0) for (const test of suite.tests.filter(isIn)) recorder.skipForOnly(records.get(test));
    const tests = (suite.only.length > 0 ? suite.only : suite.tests).filter(isIn);
    if (tests.length === 0) return NOTHING_RAN;
    const own = tests.map((test) => records.get(test));
    let index = -1;
    let cause = "uvu ended the suite before this test.";
    const hooks = (list, blame) =>
      list.map((hook) =>
        guarded(hook, (error) => {
          cause = error;
          blame(error);
        }),
      );
    Object.assign(suite, {
      only: [],
      tests: tests.map(({ name, handler }) => ({
        name,
        handler: (state) =>
          guarded(handler, (error) => recorder.fail(own[index], error))(state).then(() =>
            recorder.settle(own[index], "passed"),
          ),
      })),
      before: hooks(suite.before, () => {}),
      bEach: [() => index++, ...hooks(suite.bEach, (error) => recorder.fail(own[index], error, true))],
      aEach: hooks(suite.aEach, (error) => recorder.fail(own[index], error)),
      after: hooks(suite.after, (error) => {
        for (const each of own) recorder.fail(each, error, !each.outcome);
      }),
    });
    const totals = await run().catch(() => NOTHING_RAN);
    for (const each of own.filter(({ outcome }) => !outcome)) recorder.fail(each, cause, true);
    return totals;
  }

  // A suite's tests are seen nowhere but in the `runner.bind(0, suite, name)` that its `run` makes.
  Function.prototype.bind = new Proxy(Function.prototype.bind, {
    apply(bind, target, args) {
      const bound = Reflect.apply(bind, target, args);
      const [receiver, suite, name] = args;
      if (receiver !== 0 || !suite?.bEach) return bound;
      const file = declaringFile();
      const declare = (test) => [test, recorder.declare(file, name ? [name, test.name] : [test.name])];
      const records = new Map([...suite.tests, ...suite.only].map(declare));
      return () => runSuite(suite, records, bound);
    },
  });

  const stop = (error) => {
    const reject = interrupt;
    interrupt = undefined;
    reject?.(error);
    return reject !== undefined;
  };
  catchInterruptions(recorder, stop, start);
  process.on("exit", () => hasStarted && recorder.writeAtExit());
}

if (process.env.REPOPILOT_RUN) {
  const recorder = new Recorder();
  isolateFiles(recorder, dirname(dirname(require.resolve("uvu", { paths: [process.cwd()] }))));
  record(recorder);
}
