// Runs the tap command in its arguments, and reads the output with the parser of that very version.
const { spawn } = require("node:child_process");
const { existsSync, readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { Recorder } = require("./recorder.cjs");

const UNSTARTED = /^child test left in queue: (?:t\.test )?/;

/** Each test point of a parsed stream, with the points of the subtest that it closes, if it closes one. */
function pointsIn(events) {
  const parts = events.filter(([type]) => type === "child" || type === "assert");
  return parts.flatMap(([type, point], index) => {
    if (type !== "assert") return [];
    const [before, child] = parts[index - 1] || [];
    if (before !== "child") return [point];
    const inner = pointsIn(child);
    if (!UNSTARTED.test(point.name)) return [{ ...point, inner }];
    // The process ended during that subtest, which has no point of its own.
    const [, heading = ""] = child.find(([kind]) => kind === "comment") || [];
    return [{ ok: false, name: heading.replace(/^# Subtest: |\n$/g, ""), inner }, point];
  });
}

const isWaived = ({ skip, todo }) => Boolean(skip || todo);
const hasFailed = (point) => !point.ok && !isWaived(point);

function messageOf({ name, diag, inner = [] }) {
  const own = [name, ...["diff", "stack"].map((key) => diag?.[key])].filter((part) => typeof part === "string");
  return inner.some(hasFailed) ? inner.filter(hasFailed).map(messageOf).join("\n") : own.join("\n");
}

function record(recorder, file, around, points) {
  for (const point of points) {
    const isUnstarted = UNSTARTED.test(point.name);
    // The rest are assertions, for which the test around them answers.
    if (!point.inner && !isWaived(point) && !isUnstarted) continue;
    const own = recorder.declare(file, [...around, point.name.replace(UNSTARTED, "")]);
    if (hasFailed(point)) recorder.fail(own, messageOf(point), isUnstarted);
    else if (isWaived(point)) recorder.settle(own, "skipped", typeof point.skip === "string" ? point.skip : undefined);
    else recorder.settle(own, "passed");
    record(recorder, file, [own.name], point.inner || []);
  }
}

/** The files share one stream for errors. Node ends each crash with its version. */
function crashOf(file, stderr) {
  const crashes = stderr.split(/^Node\.js v.*/m);
  return (crashes.find((crash) => crash.includes(file)) || stderr).trim().slice(-4000);
}

function recordFile(recorder, point, stderr) {
  const { name: file, inner: points = [] } = point;
  // A file that runs out of time gets a point that is none of its tests.
  const inner = points.filter((each) => each.name !== "timeout!" || !hasFailed(each));
  if (inner.length < points.length) recorder.failOutsideTests(file, "The file ran out of time.");
  if (points.length === 0) {
    if (hasFailed(point)) return recorder.failToLoad(file, crashOf(file, stderr) || messageOf(point));
    const declaresTests = existsSync(file) && /^(\w+\.)?test\(/m.test(readFileSync(file, "utf8"));
    const own = recorder.declare(file, ["(the whole file)"]);
    // Such a file was ended before it reached them, unless it gave a reason. Any other shows no more than its exit code.
    if (!declaresTests || !/^(no tests found|true|false)$/.test(point.skip)) recorder.settle(own, "skipped");
    return;
  }
  record(recorder, file, [], inner);
  const loose = inner.filter((each) => !each.inner && !isWaived(each) && !UNSTARTED.test(each.name));
  const own = loose.length > 0 && recorder.declare(file, ["(top level)"]);
  if (loose.some(hasFailed)) recorder.fail(own, messageOf({ inner: loose }));
  else if (own) recorder.settle(own, "passed");
  if (hasFailed(point) && !points.some(hasFailed)) recorder.failOutsideTests(file, crashOf(file, stderr) || file);
}

const recorder = new Recorder();
const fromTap = createRequire(require.resolve("tap", { paths: [process.cwd()] }));
const isClassic = Number.parseInt(fromTap("tap/package.json").version, 10) < 18;
const parser = (isClassic ? fromTap : createRequire(fromTap.resolve("@tapjs/core")))("tap-parser");
const Parser = parser.Parser || parser;
const withoutCoverage = isClassic ? ["--no-coverage"] : ["--disable-coverage", "--allow-empty-coverage"];
const [program, ...args] = process.argv.slice(2);
// Part of a suite cannot meet the limits of the whole.
const child = spawn(program, [...args, ...(recorder.selection ? withoutCoverage : [])], {
  stdio: ["ignore", "pipe", "pipe"],
});
const output = { stdout: "", stderr: "" };
for (const name of Object.keys(output)) {
  child[name].setEncoding("utf8").on("data", (text) => {
    output[name] += text;
  });
}
child.stderr.pipe(process.stderr);
child.on("close", (code) => {
  process.exitCode = code ?? 1;
  const events = Parser.parse(output.stdout);
  const files = pointsIn(events);
  // A line for each of a million assertions would pass the limit on output.
  process.stdout.write(output.stdout.replace(/^ +ok \d+.*\n/gm, ""));
  const [, { plan, bailout }] = events.find(([type]) => type === "complete");
  if (bailout || !(plan.end > 0 && files.length >= plan.end)) return;
  for (const point of files) recordFile(recorder, point, output.stderr);
  recorder.write();
});
