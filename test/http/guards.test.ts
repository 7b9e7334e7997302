import { symlinkSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere, startServe } from "../support/server.js";

const headers = { "content-type": "application/json" };
const repo = tempRepo(CART);
const server = await serveHere(repo, {}, { publicUrls: [new URL("https://review.test")] });
const at = await server.add(repo);

afterAll(async () => {
  await server[Symbol.asyncDispose]();
  await repo[Symbol.asyncDispose]();
  expect(server.errors).toEqual([]);
});

const statusWith = (headers) =>
  new Promise((resolve) => get(`${server.url}/health`, { headers }, (reply) => resolve(reply.resume().statusCode)));

test("every operation but health needs the token, and the MCP token opens only /mcp", async () => {
  const { paths } = await (await fetch(`${server.url}/openapi.json`)).json();
  const operations = Object.entries({ ...paths, "/mcp": { post: {} } }).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace("{id}", "last")]),
  );
  const open = [];
  for (const [method, path] of operations) {
    for (const authorization of ["", `Bearer ${server.token}x`, `Bearer ${server.mcpToken}`]) {
      if ((await server.send(method, path, { headers: { authorization } })).status !== 401) open.push(path);
    }
  }
  expect(operations.length).toBeGreaterThan(25);
  expect(open).toEqual(["/health", "/health", "/health", "/mcp"]);
});

test("only the server's own names are answered, and only its own pages", async () => {
  for (const host of ["localhost:9", "127.0.0.1", "[::1]:80", "Review.Test"])
    expect(await statusWith({ host })).toBe(200);
  for (const host of ["other.test", "localhost.other.test"]) expect(await statusWith({ host })).toBe(403);
  for (const origin of [server.url, "https://review.test"]) expect(await statusWith({ origin })).toBe(200);
  for (const origin of ["null", "http://127.0.0.1:9", "http://review.test"])
    expect(await statusWith({ origin })).toBe(403);
});

test("an error is a problem with the command line's code and hint", async () => {
  const { error } = (await repo.cli("status", "abcdef", "--json")).json();
  const reply = await server.get("/runs/abcdef");
  expect(reply.headers.get("content-type")).toBe("application/problem+json");
  expect(reply.body).toMatchObject({ status: 404, code: error.code, detail: error.message, hint: error.hint });
});

test.for([
  ["broken JSON", { headers, body: "{" }, 400, "bad-json"],
  ["a form", { body: new URLSearchParams({ task: "Round" }) }, 415, "not-json"],
  ["no body", { headers }, 422, "bad-usage"],
  ["a misspelt field", { json: { task: "Round", max_cost: 1 } }, 422, "bad-usage"],
  ["a NUL", { json: { task: "a\0b" } }, 422, "bad-usage"],
  ["a body over the limit", { json: { task: "a".repeat(2 ** 20) } }, 413, "body-too-large"],
])("%s is refused", async ([, request, status, code]) => {
  expect(await server.send("POST", `${at}/analyze`, request)).toMatchObject({ status, body: { code } });
});

test("a body saved with a BOM and CRLF is read, and a POST that names a type may be empty", async () => {
  const body = `\ufeff{\r\n"path": ${JSON.stringify(repo.root)}\r\n}\r\n`;
  expect((await server.send("POST", "/repositories", { headers, body })).status).toBe(200);
  expect((await server.send("POST", "/runs/abcdef/approve", { headers })).body.code).toBe("unknown-run");
});

test("a wrong method is told the right ones", async () => {
  const reply = await server.send("PUT", at);
  expect([reply.status, reply.headers.get("allow")]).toEqual([405, "GET, DELETE"]);
});

test("a checkout outside --allow-path is refused, also through a link or from a folder inside it", async () => {
  await using other = tempRepo(CART);
  symlinkSync(other.root, join(repo.root, ".git/elsewhere"));
  for (const path of [other.root, join(repo.root, ".git/elsewhere"), `${repo.root}/..`, `${repo.root}-2`]) {
    expect((await server.post("/repositories", { path })).body.code).toBe("not-granted");
  }
  await using narrow = await serveHere(other, { paths: [join(other.root, "src")] });
  expect((await narrow.post("/repositories", { path: join(other.root, "src") })).body.code).toBe("not-granted");
});

test("a repository that an earlier server was allowed is refused by a later one", async () => {
  await using later = await serveHere(repo, { paths: [] });
  expect((await later.get(`${at}/search?q=total`)).body.code).toBe("not-granted");
});

test("pages carry the content security policy, and nothing outside their folder is served", async () => {
  for (const path of ["/", "/docs", "/assets/main.js"]) {
    const reply = await fetch(server.url + path);
    expect([reply.status, reply.headers.get("content-security-policy")]).toEqual([
      200,
      expect.stringMatching(/^default-src 'none'; script-src 'self'; style-src 'self';/),
    ]);
  }
  expect((await server.get("/assets/..%2f..%2fcli%2fmain.js")).status).not.toBe(200);
});

test("a token that the user chose is used and never printed, and a port in use is a usage error", async () => {
  await using own = tempRepo(CART);
  own.env.REPOPILOT_TOKEN = "chosen-by-the-user";
  await using served = await startServe(own);
  expect((await served.get("/metrics")).body).toContain("repopilot_workers 0");
  const second = await own.cli("serve", "--port", new URL(served.url).port, "--json");
  expect([second.exitCode, second.json().error.code]).toEqual([64, "cannot-listen"]);
  const { exitCode, stdout, stderr } = await served.stop();
  expect(exitCode).toBe(0);
  expect(stdout + stderr).not.toContain("chosen-by-the-user");
});
