// Writes down the calls of instrumented functions. `behaviour/recording.ts` is the other end, and
// src/project/values.ts has the shapes.
const fs = require("node:fs");

const MOST_DEPTH = 6;
const MOST_ITEMS = 16;
const LONGEST_TEXT = 1500;
const MOST_EARLIER_CALLS = 6;
/** After this many calls of a function, ever fewer are recorded. */
const ALL_UP_TO = 300;

const output = process.env.REPOPILOT_CALLS;
const sites = new Map();
const written = new Set();
/** For each object: how it was made, the methods that tests have called on it, and the targets that those reached. */
const histories = new WeakMap();
const watched = new WeakSet();
/** The outermost method that is running. */
let entry;

const tagOf = (it) => Object.prototype.toString.call(it).slice(8, -1);
const made = (callee, value, type) => ({ callee, args: [{ value, type }] });

function dataOf(it, depth) {
  if (typeof it === "string") return it.slice(0, LONGEST_TEXT);
  if (it === null || typeof it === "boolean" || Number.isFinite(it)) return it;
  if (typeof it === "function")
    return { code: /^(Object|Array|String|Number|Date)$/.test(it.name) ? it.name : "() => {}" };
  if (typeof it === "bigint") return { code: `${it}n` };
  if (typeof it !== "object") return { code: typeof it === "symbol" ? "Symbol()" : String(it) };
  if (depth > MOST_DEPTH) return null;
  if (histories.has(it)) return callOf(histories.get(it).recipe, depth + 1);
  const [tag, items] = [tagOf(it), (all) => [...all].slice(0, MOST_ITEMS).map((each) => dataOf(each, depth + 1))];
  if (tag === "Array") return items(it);
  if (tag === "Map" || tag === "Set") return made(`new ${tag}`, items(it), "Array");
  if (tag === "Date") return made("new Date", dataOf(it.getTime()), "number");
  if (tag === "RegExp") return { code: String(it) };
  if (tag === "Error") return made("new Error", it.message, "string");
  if (tag === "URL" || tag === "URLSearchParams") return made(`new ${tag}`, String(it), "string");
  if (tag === "Uint8Array") return made("Buffer.from", Buffer.from(it).toString().slice(0, LONGEST_TEXT), "string");
  return { entries: items(Object.entries(it)) };
}

/** The example has every parameter, with its name and type. */
function callOf({ example, args }, depth = 0) {
  if (!example.args) return example;
  const all = Array.from({ length: Math.max(example.args.length, Math.min(args.length, MOST_ITEMS)) }, (_, index) => {
    const declared = example.args[index] || { isOptional: true };
    if (args[index] === undefined) return { value: null, ...declared, isOmitted: true, isOptional: true };
    return { ...declared, value: dataOf(args[index], depth), isOmitted: false };
  });
  return { ...example, args: all };
}

function write(site, invocation, self) {
  site.hits = (site.hits || 0) + 1;
  if (site.hits % (1 + Math.floor(site.hits / ALL_UP_TO)) ** 2 !== 0) return;
  const history = self && histories.get(self);
  const earlier = history?.calls.slice(-MOST_EARLIER_CALLS).map((each) => callOf(each));
  const call = { ...callOf(invocation), ...(history && { on: dataOf(self, 0), earlier }) };
  const line = `${JSON.stringify({ target: site.target, call })}\n`;
  if (!written.has(line)) fs.appendFileSync(output, line);
  written.add(line);
}

/** What a target did to an object may show only in a later call of another method. */
function watchMethods(prototype) {
  if (!prototype || !Object.getPrototypeOf(prototype) || watched.has(prototype)) return;
  watched.add(prototype);
  for (const [callee, { value: method, writable }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof method !== "function" || !writable || /^(constructor$|_|\$)/.test(callee)) continue;
    prototype[callee] = function (...args) {
      const history = !entry && histories.get(this);
      if (!history) return method.apply(this, args);
      const invocation = { example: { callee, args: [] }, args };
      entry = history;
      try {
        return method.apply(this, args);
      } finally {
        entry = undefined;
        for (const site of history.reached) write(site, invocation, this);
        history.calls.push(invocation);
      }
    };
  }
}

module.exports = (key, self, given) => {
  if (!sites.has(key)) sites.set(key, JSON.parse(key));
  const site = sites.get(key);
  const invocation = { example: site.example, args: [...given] };
  const constructs = site.example.callee.startsWith("new ");
  if (site.target >= 0) write(site, invocation, constructs ? undefined : self);
  if (constructs && self && self !== globalThis) {
    histories.set(self, { recipe: invocation, calls: [], reached: new Set(site.target >= 0 ? [site] : []) });
    watchMethods(Object.getPrototypeOf(self));
  }
  if (site.target >= 0 && entry) entry.reached.add(site);
};
