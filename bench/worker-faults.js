// Usage: npm run bench -- worker-faults [RUNS]. Needs root, iproute2 and TEST_POSTGRES_BIN.
import { survive } from "../test/workers/chaos.js";

const { runs, transitions } = await survive({ runs: Number(process.argv[2] ?? 100), proveEvery: 10 });
console.log(`${runs} runs took each step once, under whole chains, with no late write. Transitions by worker:`);
console.table(transitions);
