// For runners that neither know a test's file nor survive its errors.
const { fileURLToPath } = require("node:url");

const soon = setImmediate;

function callSites() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_error, sites) => sites, stackTraceLimit: 100 });
  const { stack } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return stack;
}

/** The file whose top level is running. The nearest frame may be a helper's, and the farthest an index of tests. */
function declaringFile() {
  const files = callSites().map((site) => site.getFileName() || "");
  const loader = files.findIndex((file) => /^(node:)?internal\/modules\//.test(file));
  const own = files
    .slice(0, loader < 0 ? undefined : loader)
    .map((file) => (file.startsWith("file:") ? fileURLToPath(file) : file))
    .filter((file) => file.startsWith("/") && !file.includes("/node_modules/") && !file.startsWith(__dirname));
  return own.pop() || process.argv[1];
}

/** `stop` ends the running test with an error, and says whether there was one. `onIdle` hears that all work is done. */
function catchInterruptions(recorder, stop, onIdle) {
  process.on("uncaughtException", (error) => {
    // A test may be waiting for this very error.
    if (process.listenerCount("uncaughtException") > 1 || stop(error)) return;
    if (recorder.tests.some(({ outcome }) => outcome)) recorder.failOutsideTests(recorder.tests[0].file, error);
    else recorder.failToLoad(require.resolve(process.argv[1]), error);
    process.exitCode = 1;
  });
  process.on("beforeExit", () => {
    if (stop(new Error("The test never ended."))) soon(() => {});
    else onIdle();
  });
}

module.exports = { catchInterruptions, declaringFile };
