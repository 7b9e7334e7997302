import { execFile } from "node:child_process";
import { expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { CART, CART_WRONG } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";

const { TEST_SCHEMATHESIS, TEST_SCHEMATHESIS_ARGS = "--phases=examples,fuzzing --max-examples=3" } = process.env;
const CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";

test("generated requests meet no server error, and no reply off its schema", {
  timeout: 1_200_000,
}, async (context) => {
  needs(context, TEST_SCHEMATHESIS, "schemathesis (TEST_SCHEMATHESIS)");
  await using repo = tempRepo(CART);
  repo.env.REPOPILOT_EMBEDDINGS = "none";
  await using server = await serveHere(repo);
  const at = await server.add(repo);
  const patch = repo.patch({ "src/cart.js": CART_WRONG }).toString();
  const { run_id } = (await server.post(`${at}/verify?wait=120`, { patch })).body;
  expect((await server.post(`/runs/${run_id}/approve?wait=120`)).body.status).toBe("failed");
  // With real IDs the requests get past "not found". Only DELETE must miss.
  const config = `
    headers = { Authorization = "Bearer ${server.token}" }
    [[operations]]
    include-path-regex = "^/runs/"
    parameters = { "path.id" = "${run_id}" }
    [[operations]]
    include-path-regex = "^/repositories/"
    exclude-method = "DELETE"
    parameters = { "path.id" = "${at.split("/").at(-1)}", "query.wait" = 0 }`;

  const args = ["--config-file", repo.save("fuzz.toml", config), "run", `${server.url}/openapi.json`, "--seed=1"];
  const more = [`--checks=${CHECKS}`, "--request-timeout=120", "--suppress-health-check=all", "--no-color"];
  const options = { cwd: repo.scratch, env: { PATH: process.env.PATH, HOME: repo.scratch } };
  const { error, output } = await new Promise((resolve) => {
    const all = [...args, ...more, ...TEST_SCHEMATHESIS_ARGS.split(" ")];
    execFile(TEST_SCHEMATHESIS, all, options, (error, stdout, stderr) => resolve({ error, output: stdout + stderr }));
  });
  if (process.env.TEST_SCHEMATHESIS_ARGS) console.log(output);
  expect(error, output).toBe(null);
  expect(server.errors).toEqual([]);
  expect((await server.get("/runs")).body.runs.length).toBeGreaterThan(1);
});
