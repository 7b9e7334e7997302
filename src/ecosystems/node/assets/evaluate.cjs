// Evaluates programs and writes down what each did. Usage: evaluate.cjs ROOT REQUEST.json ANSWERS
// src/proof/deep/behaviour/evaluate.ts is the other end.
const fs = require("node:fs");
const { join } = require("node:path");
const vm = require("node:vm");
const newLoader = require("./load-source.cjs");

const RESULT = "\0";
const CALL_MS = 1000;
const LONGEST_LITERAL = 2000;
const MOST_ITEMS = 200;
const MOST_VIEWS = 80;
const MOST_DEPTH = 3;
const NO_ANSWER = Symbol("no answer");
const NAME = /^[a-z_$][\w$]*$/i;
/** The engine's own words for code that stumbles. */
const ACCIDENT =
  /^Cannot (read|set|convert|destructure|use 'in'|create property|assign|mix)|is not (a function|iterable|defined|a constructor)|^Maximum call|^Invalid (array|string|count|time|regular)|^URI malformed|called on (null|non-|incompatible)|^The .* argument must be/;

const [root, requestPath, answersPath] = process.argv.splice(2);
const { exit } = process;
const answers = fs.openSync(answersPath, "a");

/** The source of plain data, the same for equal values. Undefined for anything else. */
function literal(it, depth = 0) {
  if (typeof it === "string") return JSON.stringify(it);
  if (typeof it === "bigint") return `${it}n`;
  if (typeof it === "function" || typeof it === "symbol") return undefined;
  if (typeof it !== "object" || it === null) return Object.is(it, -0) ? "-0" : String(it);
  const [prototype, keys] = [Object.getPrototypeOf(it), Object.keys(it)];
  const isList = prototype === Array.prototype && keys.length === it.length;
  if (depth > 8 || keys.length > MOST_ITEMS || !(isList || prototype === Object.prototype)) return undefined;
  // No literal has them, and a runner's comparison would miss them.
  if (Object.getOwnPropertySymbols(it).length > 0) return undefined;
  const items = (isList ? keys : keys.sort()).map((key) => literal(it[key], depth + 1));
  if (items.includes(undefined)) return undefined;
  if (isList) return `[${items.join(", ")}]`;
  const keyOf = (key) => (key === "__proto__" ? '["__proto__"]' : NAME.test(key) ? key : JSON.stringify(key));
  return keys.length > 0 ? `{ ${keys.map((key, index) => `${keyOf(key)}: ${items[index]}`).join(", ")} }` : "{}";
}

const typeOf = (it) => it?.constructor?.name || "Object";

function failure(error) {
  const message = String(error instanceof Error ? error.message : error).slice(0, LONGEST_LITERAL);
  return { raises: typeOf(error), message, isAccidental: ACCIDENT.test(message) };
}

function drained(iterable) {
  const items = [];
  for (const item of iterable) if (items.push(item) > MOST_ITEMS) throw NO_ANSWER;
  return items;
}

/** The ways in which a test could look at an object: each as code, and as a function that does it. */
function partsOf(it, code) {
  const member = (key) => [
    NAME.test(key) ? `${code}.${key}` : `${code}[${/^\d+$/.test(key) ? key : JSON.stringify(key)}]`,
    () => it[key],
  ];
  if (typeof it === "string") return [member("length")];
  if (typeof it !== "object") return [];
  if (Array.isArray(it)) return ["length", ...Object.keys(it).slice(0, 12)].map(member);
  if (it[Symbol.iterator]) return [[`[...${code}]`, () => drained(it)]];
  if (it instanceof Date) return [[`${code}.getTime()`, () => it.getTime()]];
  const prototype = Object.getPrototypeOf(it);
  if (!prototype) return [[`({ ...${code} })`, () => ({ ...it })]];
  if (prototype === Object.prototype)
    return [[`Object.keys(${code}).sort()`, () => Object.keys(it).sort()], ...Object.keys(it).map(member)];
  if (!Object.getPrototypeOf(prototype) && typeOf(it) === "Object") return [[`({ ...${code} })`, () => ({ ...it })]];
  const getters = Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([key, { get }]) =>
    get ? [key] : [],
  );
  return [
    ...(it.toString === Object.prototype.toString ? [] : [[`String(${code})`, () => String(it)]]),
    ...[...Object.keys(it), ...getters].filter((key) => !/^[_$]/.test(key)).map(member),
  ];
}

/** Breadth first, so that the plainest views are kept and come first. */
function viewsOf(code, compute) {
  const views = {};
  const queue = [[code, compute, 0]];
  for (const [key, get, depth] of queue) {
    try {
      const it = get();
      const text = literal(it);
      const isPlain = text !== undefined && text.length <= LONGEST_LITERAL;
      views[key] = { returns: isPlain ? text : `<${typeOf(it)}>` };
      if (depth === 0) views[`typeof ${key}`] = { returns: `"${typeof it}"` };
      if (depth === 0) views[`${key} instanceof Object`] = { returns: String(it instanceof Object) };
      if (!isPlain && depth < MOST_DEPTH)
        queue.push(
          ...partsOf(it, key)
            .slice(0, Math.max(0, MOST_VIEWS - queue.length))
            .map((part) => [...part, depth + 1]),
        );
    } catch (error) {
      if (error === NO_ANSWER) throw error;
      views[key] = failure(error);
    }
  }
  return views;
}

const caller = new vm.Script("work()");
const callerContext = vm.createContext({});

/** Only the engine can stop a loop that never yields. */
function inTime(work) {
  callerContext.work = work;
  return caller.runInContext(callerContext, { timeout: CALL_MS });
}

async function settled(promise) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, CALL_MS, NO_ANSWER);
  });
  const outcome = promise.then(
    (value) => () => value,
    (error) => () => {
      throw error;
    },
  );
  return Promise.race([outcome, late]).finally(() => clearTimeout(timer));
}

function importedBy({ from, name }, load) {
  const exported = load(join(root, from));
  if (name === "module.exports") return exported;
  if (!(name in exported)) throw new Error(`${from} does not export ${name}`);
  return exported[name];
}

async function answerTo({ imports, setup, expression, watch }, load) {
  // Code that is replayed may await. The rest is awaited here, under the name of doing so.
  const awaits = /^[([.\w {]*\(await /.test(expression);
  const body = `${setup.join(";\n")};\nreturn [${expression}, ${watch.join(", ")}];`;
  let run;
  try {
    const make = Function(
      ...imports.map(({ name, as }) => as || name),
      `return ${awaits ? "async " : ""}() => {${body}}`,
    );
    run = make(...imports.map((each) => importedBy(each, load)));
  } catch (error) {
    return { unavailable: String(error) };
  }
  const outcome = awaits ? await settled(inTime(run)) : run;
  let values = [];
  const views = inTime(() =>
    viewsOf(RESULT, () => {
      values = outcome();
      return values[0];
    }),
  );
  const [result, ...watched] = values;
  const awaited = result instanceof Promise && (await settled(result));
  if (!awaited && watched.length === 0) return { views };
  return inTime(() => ({
    views: Object.assign(
      views,
      awaited && viewsOf(`(await ${RESULT})`, awaited),
      ...watched.map((it, index) => viewsOf(watch[index], () => it)),
    ),
  }));
}

/** In seconds. Mostly CPU time, so that a busy machine makes as many calls as an idle one. Waiting counts a little. */
const clock = () => process.cpuUsage().user / 1e6 + performance.now() / 20_000;

async function main({ programs, seconds, repeats }) {
  const shared = newLoader();
  const places = new Set();
  globalThis.repopilotReach = (place) => places.add(place);
  const deadline = clock() + seconds;
  for (const [index, program] of programs.entries()) {
    for (let run = 0; run < (repeats || 1); run++) {
      places.clear();
      const answer = await answerTo(program, repeats ? newLoader() : shared).catch(() => undefined);
      if (answer) fs.writeSync(answers, `${JSON.stringify({ ...answer, index, places: [...places] })}\n`);
    }
    if (clock() > deadline) break;
  }
  // Timers and servers that the calls left must not keep the process.
  exit(0);
}

for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, () => {});
for (const stream of [process.stdout, process.stderr]) stream.write = () => true;
main(JSON.parse(fs.readFileSync(requestPath, "utf8")));
