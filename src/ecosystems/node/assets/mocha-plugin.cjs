// Loaded by `mocha --require`. It records each test, and lets the run go on past a file that cannot be loaded.
const { Recorder } = require("./recorder.cjs");

const testsIn = (suite) => [...suite.tests, ...suite.suites.flatMap(testsIn)];
const suitesIn = (suite) => [suite, ...suite.suites.flatMap(suitesIn)];
const titlesOf = ({ parent, title }) => (parent ? [...titlesOf(parent), title] : []);
const fileOf = (node) => node.file || (node.parent ? fileOf(node.parent) : "");
const ROOT_LISTS = [
  "tests",
  "suites",
  "_beforeAll",
  "_beforeEach",
  "_afterEach",
  "_afterAll",
  "_onlyTests",
  "_onlySuites",
];

/** Makes `mocha` load only this file next. The result forgets what it declared, should it fail. */
function prepareToLoad(recorder, mocha, file) {
  const lengths = ROOT_LISTS.map((list) => (mocha.suite[list] || []).length);
  mocha.files = [file];
  return (error) => {
    recorder.failToLoad(file, error);
    for (const [index, list] of ROOT_LISTS.entries()) mocha.suite[list]?.splice(lengths[index]);
    // A `describe` that threw is still open, and would hold the next file's tests.
    mocha.ui(mocha.options.ui);
  };
}

function isolateFiles(recorder, prototype, isOwn) {
  const { loadFiles, loadFilesAsync } = prototype;
  prototype.loadFiles = function (done) {
    if (!isOwn(this)) return loadFiles.call(this, done);
    const { files } = this;
    for (const file of files) {
      const fail = prepareToLoad(recorder, this, file);
      try {
        loadFiles.call(this);
      } catch (error) {
        fail(error);
      }
    }
    this.files = files;
    done?.();
  };
  if (!loadFilesAsync) return;
  prototype.loadFilesAsync = async function (options) {
    if (!isOwn(this)) return loadFilesAsync.call(this, options);
    const { files } = this;
    for (const file of files) {
      const fail = prepareToLoad(recorder, this, file);
      await loadFilesAsync.call(this, options).catch(fail);
    }
    this.files = files;
  };
}

function watch(recorder, runner) {
  const root = runner.suite;
  const records = new Map();
  let current;
  const recordOf = (test) => {
    // Each retry is a copy of the test.
    if (!records.has(test))
      records.set(test, test.currentRetry() > 0 ? current : recorder.declare(fileOf(test), titlesOf(test)));
    return records.get(test);
  };
  const recordsIn = (suite) => testsIn(suite).map(recordOf);
  const passesGrep = (test) => runner._grep.test(test.fullTitle()) !== Boolean(runner._invert);
  recordsIn(root);

  function start() {
    const left = new Set(recordsIn(root));
    recorder.select([...records.values()]);
    for (const [test, record] of records) {
      if (!passesGrep(test)) record.isLeftOut = true;
      if (!left.has(record) && !record.isLeftOut) recorder.skipForOnly(record);
    }
    for (const suite of suitesIn(root)) {
      suite.tests = suite.tests.filter((test) => !recordOf(test).isLeftOut);
      suite.bail(Boolean(recorder.bail));
    }
  }

  /** Mocha drops the rest of the hook's suite. */
  function failHook(hook, error) {
    const suite = hook.parent || root;
    const all = recordsIn(suite).filter((record) => !record.isLeftOut);
    const isIn = (list) => suite[list].includes(hook);
    const isSetup = isIn("_beforeAll") || isIn("_beforeEach");
    const ran = isIn("_afterAll") ? all : isIn("_afterEach") ? [current] : [];
    const dropped = isSetup || isIn("_afterEach") ? all.filter(({ outcome }) => !outcome) : [];
    const blamed = [...ran.filter((record) => record && record.outcome !== "skipped"), ...dropped];
    for (const record of blamed) recorder.fail(record, error, dropped.includes(record));
    if (blamed.length === 0) recorder.fail(recorder.declare(fileOf(hook), [...titlesOf(suite), hook.title]), error);
  }

  runner.on("start", start);
  runner.on("test", (test) => {
    current = recordOf(test);
    recorder.begin(current);
  });
  runner.on("pass", (test) => recorder.settle(recordOf(test), "passed"));
  runner.on("pending", (test) => test.type === "test" && recorder.settle(recordOf(test), "skipped"));
  runner.on("fail", (test, error) =>
    test.type === "test" ? recorder.fail(recordOf(test), error) : failHook(test, error),
  );
  runner.on("end", () => {
    for (const [test, record] of records)
      if (!record.outcome && !record.isLeftOut && test.isPending()) recorder.settle(record, "skipped");
    runner.failures += recorder.loadErrors.length;
    recorder.write();
    recorder.exitIfKeptAlive();
  });
  // Mocha gives up when a test fails after it has passed. The others still have something to show.
  runner.abort = () => runner;
}

if (process.env.REPOPILOT_RUN) {
  const recorder = new Recorder();
  const Mocha = Object.values(require.cache).find(
    ({ id, exports }) => /\/mocha\.c?js$/.test(id) && exports.Runner,
  ).exports;
  // The tests may start a Mocha of their own.
  let own;
  isolateFiles(recorder, Mocha.prototype, (mocha) => {
    own = own || mocha;
    return own === mocha;
  });
  const { run } = Mocha.Runner.prototype;
  Mocha.Runner.prototype.run = function (...args) {
    if (this.suite === own?.suite) watch(recorder, this);
    return run.apply(this, args);
  };
}
