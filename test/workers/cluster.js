// A submitter, a model that takes its time, and workers with homes of their own. Plain JavaScript on dist/.
import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { openApp } from "../../dist/app/app.js";
import { createTask } from "../../dist/app/tasks/task.js";
import { handOver } from "../../dist/app/workers/hand-over.js";
import { removeFolder } from "../../dist/git/temporary.js";
import { writeHalfRepository } from "./half.js";
import { startWorker } from "./worker-process.js";

const ANALYSIS = { target_files: ["half.js"], symbols: ["half"], changes: [], uncertainties: [] };
const EDIT = { path: "half.js", action: "replace", original_snippet: "floor", new_snippet: "round" };
const GRANTS = { live_provider: true, max_cost_usd: 1, write: ["half.js"] };

/** Each worker has its name for a key, so `think(name)` knows who asks. What it gives is the reply's summary. */
async function startModel(host, think) {
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    const summary = await think(request.headers.authorization.replace("Bearer ", ""));
    const wantsPatch = JSON.stringify(body.response_format).includes("original_snippet");
    const content = JSON.stringify({ summary, ...(wantsPatch ? { cannot_do: "", edits: [EDIT] } : ANALYSIS) });
    const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices, usage: { prompt_tokens: 100, completion_tokens: 10 } }));
  });
  await once(server.listen(0, host), "listening");
  return server;
}

/** `host` is where the workers reach the model and the database. */
export async function startCluster({ url, think, host = "127.0.0.1" }) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "repopilot-cluster-")));
  const folder = join(scratch, "checkout");
  writeHalfRepository(folder);
  const model = await startModel(host, think);
  const env = { ...process.env, REPOPILOT_HOME: join(scratch, "submitter") };
  const app = await openApp({ folder, db: url, queue: true, env });
  const workers = [];
  return {
    app,
    /** Stores a run that stops at its patch, or with `isProven` goes on to a verdict. */
    async create(isProven = false) {
      const request = { task: "Round half", agent: "model", grants: { ...GRANTS, run: isProven } };
      return (await createTask(app, request)).run_id;
    },
    handOver: (id) => handOver(app, id),
    removeCheckout: () => removeFolder(folder),
    async addWorker(name, flags, prefix) {
      const own = {
        REPOPILOT_HOME: join(scratch, name),
        REPOPILOT_DATABASE_URL: url.replace("127.0.0.1", host),
        OPENAI_BASE_URL: `http://${host}:${model.address().port}/v1`,
        OPENAI_API_KEY: name,
        OPENAI_MODEL: "scripted",
        REPOPILOT_MODEL_PRICE: "1,1",
        NO_PROXY: host,
        no_proxy: host,
      };
      const grants = ["--run", "--allow-live-provider", "--max-cost-usd", "1"];
      workers.push(await startWorker([...grants, ...flags], own, prefix));
      return workers.at(-1);
    },
    async close() {
      await Promise.all(workers.map((worker) => worker.kill()));
      model.closeAllConnections();
      model.close();
      await app[Symbol.asyncDispose]();
      await removeFolder(scratch);
    },
  };
}
