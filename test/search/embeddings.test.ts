import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { indexRepository } from "../../src/app/search/search.js";
import { SearchVectors } from "../../src/store/search-vectors.js";
import { Store } from "../../src/store/store.js";
import { ENGINES, freshDatabase } from "../support/databases.js";
import { needs } from "../support/needs.js";
import { SHOP, searchable } from "./shop.js";

const GRANTED = { allowLiveProvider: true };
const TOPICS = [/deliver|postman/, /password|stranger/, /round/];

async function serve(handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** An OpenAI-compatible model with one dimension for each topic. It refuses once it has had `state.allowed` calls. */
async function topicModel() {
  const state = { texts: [], allowed: Infinity };
  const server = await serve(async (request, response) => {
    const { input } = await json(request);
    if (state.allowed-- <= 0) return response.writeHead(400).end(JSON.stringify({ error: { message: "No more." } }));
    state.texts.push(...input);
    const data = input.map((text) => ({ embedding: [...TOPICS.map((topic) => Number(topic.test(text))), 0.1] }));
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ data }));
  });
  return { ...server, state, env: { REPOPILOT_EMBEDDINGS_URL: `${server.url}/v1`, REPOPILOT_EMBEDDINGS: "topics" } };
}

describe.for(ENGINES)("on %s", (engine) => {
  const open = async (context, model, files = SHOP) =>
    searchable(files, { ...model.env, REPOPILOT_DATABASE_URL: await freshDatabase(context, engine) });

  test("search says that it ran without embeddings until `index` has made them, and then finds by meaning", async (context) => {
    await using model = await topicModel();
    await using shop = await open(context, model);

    expect(await shop.search("postman", GRANTED)).toMatchObject({ results: [], warnings: [{ code: "no-embeddings" }] });
    expect(model.state.texts).toEqual([]);
    await indexRepository(shop.app, GRANTED);

    expect(await shop.search("postman", GRANTED)).toMatchObject({
      results: [{ path: "shop/mail.py", symbol: "deliver", reasons: ["close in meaning"] }],
      warnings: [],
    });
    const filtered = await shop.names("postman stranger", { ...GRANTED, paths: ["shop/auth"] });
    expect(filtered).toEqual(["shop/auth/login.py validate"]);
  });

  test("embedding goes on from where it stopped, and an edit costs only its own symbol", async (context) => {
    await using model = await topicModel();
    const many = Array.from({ length: 50 }, (_, n) => `def f${n}(): pass\n`).join("");
    await using shop = await open(context, model, { "many.py": many });
    model.state.allowed = 1;

    await expect(indexRepository(shop.app, GRANTED)).rejects.toMatchObject({ code: "provider-failed" });
    expect((await shop.search("f1", GRANTED)).warnings[0].message).toContain("Only 64%");
    model.state.allowed = Infinity;
    expect((await indexRepository(shop.app, GRANTED)).embeddings).toMatchObject({ vectors: 50, added: 18 });
    shop.repo.write({ "many.py": `def first(): pass\n${many}` });
    expect((await indexRepository(shop.app, GRANTED)).embeddings).toMatchObject({ vectors: 51, added: 1 });
  });

  test("the nearest vectors are those of the given model and keys, however many others are nearer", async (context) => {
    const url = await freshDatabase(context, engine);
    // Leaves PostgreSQL's planner no way to order rows but the HNSW index.
    await using store = await Store.open(
      engine === "postgres" ? `${url}${url.includes("?") ? "&" : "?"}options=-c%20enable_sort%3Doff` : url,
    );
    const vectors = new SearchVectors(store, "it's flat");
    const atAngle = (angle) => Float32Array.of(Math.cos(angle), Math.sin(angle));
    await vectors.put(new Map(Array.from({ length: 300 }, (_, n) => [`k${n}`, atAngle(n / 200)])));
    await new SearchVectors(store, "solid").put(new Map([["k200", Float32Array.of(1, 0, 0)]]));
    await Promise.all([vectors.createIndex(), vectors.createIndex()]);

    expect(await vectors.nearest(atAngle(0), ["k299", "k200", "k250"], 2)).toEqual([
      { key: "k200", similarity: expect.closeTo(Math.cos(1)) },
      { key: "k250", similarity: expect.closeTo(Math.cos(1.25)) },
    ]);
    if (engine !== "postgres") return;
    const scans = sql`select pg_stat_force_next_flush(), sum(idx_scan)::int as scans
      from pg_stat_user_indexes where pg_get_indexdef(indexrelid) like '%hnsw%'`;
    await expect.poll(async () => (await scans.execute(store.db)).rows[0].scans).toBe(1);
  });
});

test("nothing goes to an endpoint without the grant, and no secret goes with it", async () => {
  await using model = await topicModel();
  const token = `ghp_${"a1B2".repeat(9)}`;
  await using shop = await searchable({ "keys.py": `TOKEN = "${token}"\n` }, model.env);

  await expect(indexRepository(shop.app)).rejects.toMatchObject({ code: "not-granted" });
  expect(await shop.search("token")).toMatchObject({
    results: [{ path: "keys.py" }],
    warnings: [{ code: "not-granted" }],
  });
  expect(model.state.texts).toEqual([]);
  await indexRepository(shop.app, GRANTED);
  expect(model.state.texts).toEqual([expect.stringContaining("[redacted GitHub token]")]);
});

test("only `index` asks the hub, and a download that fails leaves no model behind", async () => {
  const asked = [];
  await using hub = await serve((request, response) => {
    asked.push(request.url);
    response.writeHead(request.url.endsWith(".onnx") ? 500 : 200).end("{}");
  });
  await using shop = await searchable(SHOP, { HF_ENDPOINT: hub.url });

  await shop.search("cart");
  await shop.retrieve((retriever) => retriever.plan("cart"));
  expect(asked).toEqual([]);
  await expect(indexRepository(shop.app)).rejects.toMatchObject({ code: "model-download-failed" });
  expect(existsSync(join(shop.repo.home, "models"))).toBe(false);
});

test("a runtime that cannot be fetched is named as the cause, and search goes on without it", async () => {
  await using hub = await serve((_, response) => response.end("{}"));
  await using registry = await serve((_, response) => response.writeHead(404).end());
  await using shop = await searchable(SHOP, {
    HF_ENDPOINT: hub.url,
    npm_config_registry: registry.url,
    no_proxy: "127.0.0.1",
  });
  shop.app.env.npm_config_cache = join(shop.repo.scratch, "npm");

  await expect(indexRepository(shop.app)).rejects.toThrow(/^ONNX Runtime could not be downloaded: .*404/);
  expect(readdirSync(join(shop.repo.home, "models"))).toEqual(["Xenova"]);
  expect(await shop.names("cart")).not.toEqual([]);
});

test.for(["../../etc/x", "no-owner", "a/b/../c"])("the model %s is refused as a bad setting", async (name) => {
  await using shop = await searchable(SHOP, { REPOPILOT_EMBEDDINGS: name });

  await expect(indexRepository(shop.app)).rejects.toMatchObject({ code: "bad-setting" });
});

test.for(["hub", "folder"])(
  "a real model from a %s finds code that shares no word with the query",
  async (source, context) => {
    const folder = process.env.TEST_EMBEDDING_MODEL;
    needs(context, folder, "a folder with all-MiniLM-L6-v2 in ONNX form (TEST_EMBEDDING_MODEL)");
    await using hub = await serve(({ url }, response) => {
      const file = join(folder, url.replace("/Xenova/all-MiniLM-L6-v2/resolve/main/", ""));
      return existsSync(file) ? response.end(readFileSync(file)) : response.writeHead(404).end();
    });
    await using shop = await searchable(
      SHOP,
      source === "hub" ? { HF_ENDPOINT: hub.url } : { REPOPILOT_EMBEDDINGS: folder },
    );
    const query = "signing in with user credentials";

    expect(await shop.names(query)).toEqual([]);
    const said = [];
    await indexRepository({ ...shop.app, progress: (message) => said.push(message) });
    expect(said.filter((message) => message.startsWith("Downloading ONNX Runtime"))).toHaveLength(1);
    expect(said.some((message) => message.includes(".onnx [####################]"))).toBe(source === "hub");
    expect((await shop.names(query))[0]).toBe("shop/auth/login.py validate");
  },
);
