// How quickly `serve` answers with a full store while suites run, and how the page takes a huge run.
// Usage: node bench/server.js [--runs 10000] [--seconds 10] [--only api|page]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openApp } from "../dist/app/app.js";
import { packagePath } from "../dist/core/package.js";
import { removeFolder } from "../dist/git/temporary.js";
import { measureApi } from "./server/api.js";
import { measurePage } from "./server/page.js";
import { createProject, storeHugeRun, storeRuns } from "./server/seed.js";

const text = (fallback) => ({ type: "string", default: fallback });
const { values } = parseArgs({ options: { runs: text("10000"), seconds: text("10"), only: text("") } });
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "repopilot-bench-")));
const env = { PATH: process.env.PATH, HOME: scratch, REPOPILOT_HOME: join(scratch, "home") };
const root = createProject(join(scratch, "project"));

const app = await openApp({ folder: root, env });
const ids = await storeRuns(app, Number(values.runs));
const huge = await storeHugeRun(app);
await app[Symbol.asyncDispose]();

const flags = ["--port", "0", "--json", "--run", "--allow-path", root, "--allow-host", "none"];
const child = spawn(process.execPath, [packagePath("bin/repopilot.js"), "serve", ...flags], {
  env,
  stdio: ["ignore", "pipe", "ignore"],
});
try {
  const server = JSON.parse((await once(child.stdout, "data"))[0]);
  console.log(`${ids.length} runs; ${cpus().length} × ${cpus()[0].model}; load ${loadavg()[0].toFixed(1)} before`);
  if (values.only !== "page") console.table(await measureApi(server, root, ids, Number(values.seconds)));
  if (values.only !== "api") console.table(await measurePage(server, huge));
} finally {
  child.kill();
  await once(child, "close");
  await removeFolder(scratch);
}
