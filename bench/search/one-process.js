// Searches a checkout from cold, again while warm, and after edits. Prints the costs as JSON.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { openApp } from "../../dist/app/app.js";
import { searchCode } from "../../dist/app/search/search.js";
import { currentIndex } from "../../dist/app/search/warm-index.js";

const [folder, ...queries] = process.argv.slice(2);
const middle = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const median = (costs) => ({ ms: middle(costs.map(({ ms }) => ms)), cpuMs: middle(costs.map(({ cpuMs }) => cpuMs)) });

/** The CPU time is this process's, without git's. */
async function costOf(work) {
  const [start, before] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(before);
  return { ms: performance.now() - start, cpuMs: (user + system) / 1000 };
}

const app = await openApp({ folder });
const { results } = await searchCode(app, { query: queries[0] });
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
const first = { cpuMs: (userCPUTime + systemCPUTime) / 1000, megabytes: maxRSS / 1024 };

const unseen = [];
for (const query of queries.slice(1)) unseen.push(await costOf(() => searchCode(app, { query })));
const warm = [];
for (let round = 0; round < 5; round++) {
  for (const query of queries) warm.push(await costOf(() => searchCode(app, { query })));
}
const edits = [];
for (let round = 0; round < 3; round++) {
  appendFileSync(join(folder, results[0].path), `\nedit_${round}\n`);
  edits.push(await costOf(() => searchCode(app, { query: queries[0] })));
}
const paths = (await currentIndex(app)).index.files.map(({ path }) => path);
console.log(JSON.stringify({ ...first, unseen: median(unseen), warm: median(warm), edit: median(edits), paths }));
await app[Symbol.asyncDispose]();
