// Searches a checkout from cold, again while warm, and after edits. Prints the costs as JSON.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { openApp } from "../../dist/app/app.js";
import { searchCode } from "../../dist/app/search/search.js";
import { currentIndex } from "../../dist/app/search/warm-index.js";

const [folder, ...queries] = process.argv.slice(2);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const app = await openApp({ folder });
const { results } = await searchCode(app, { query: queries[0] });
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
const first = { ms: performance.now(), cpuMs: (userCPUTime + systemCPUTime) / 1000, megabytes: maxRSS / 1024 };

const warm = [];
for (let round = 0; round < 5; round++) {
  for (const query of queries) warm.push(await milliseconds(() => searchCode(app, { query })));
}
const edits = [];
for (let round = 0; round < 3; round++) {
  appendFileSync(join(folder, results[0].path), `\nedit_${round}\n`);
  edits.push(await milliseconds(() => searchCode(app, { query: queries[0] })));
}
const paths = (await currentIndex(app)).index.files.map(({ path }) => path);
console.log(JSON.stringify({ ...first, warmMs: median(warm), editMs: median(edits), paths }));
await app[Symbol.asyncDispose]();
