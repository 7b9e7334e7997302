import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.js";
import { camelCaseOf, optionsOpenTo, PROOF_OPTIONS } from "../../src/core/proof-options.js";
import { verify } from "../../src/index.js";
import { mcpInProcess } from "../support/mcp.js";
import { CART } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { serveHere } from "../support/server.js";

/** Refused before anything runs, which leaves the stored options to look at. */
const patch = "no patch\n";
const SAMPLES = { switch: true, text: "bubblewrap", texts: ["a", "b"], seconds: 7.5 };

const closedTo = (face) => Object.keys(PROOF_OPTIONS).filter((name) => !new Map(optionsOpenTo(face)).has(name));

function samplesFor(repo, face) {
  mkdirSync(join(repo.scratch, "hidden"));
  repo.save("hidden/a.test.js", "");
  const sampleOf = (name, { kind }) => (name === "hidden_tests" ? join(repo.scratch, "hidden") : SAMPLES[kind]);
  return optionsOpenTo(face).map(([name, option]) => ({ name, option, value: sampleOf(name, option) }));
}

const byName = (samples) => Object.fromEntries(samples.map(({ name, value }) => [name, value]));

const FACES = {
  async command(repo, samples) {
    const flags = samples.flatMap(({ option: { flag, kind }, value }) =>
      kind === "switch" ? [flag] : [value].flat().map((each) => `${flag.split(" ")[0]}=${each}`),
    );
    return (await repo.cli("verify", "--patch", repo.save("patch", patch), ...flags, "--json")).json();
  },
  library(repo, samples) {
    const options = Object.fromEntries(samples.map(({ option, value }) => [camelCaseOf(option), value]));
    return verify({ directory: repo.root, env: repo.env, patch, ...options });
  },
  async http(repo, samples) {
    await using server = await serveHere(repo, { allow_new_dependencies: true });
    return (await server.post(`${await server.add(repo)}/verify?wait=60`, { patch, ...byName(samples) })).body;
  },
  async mcp(repo, samples) {
    await using app = await repo.app();
    await using mcp = await mcpInProcess(app, { run: true });
    return await mcp.call("verify_patch", { patch, ...byName(samples) });
  },
};

test.for(Object.keys(FACES))("every option that is open to the %s reaches the run", async (face) => {
  await using repo = tempRepo(CART);
  const samples = samplesFor(repo, face);
  const { run_id } = await FACES[face](repo, samples);
  await using app = await repo.app();
  const { hidden_tests, ...expected } = byName(samples);
  if (hidden_tests) expected.hidden_tests_sha256 = expect.stringMatching(/^[0-9a-f]{64}$/);
  expect((await app.store.runs.get(run_id)).run.spec.proof).toMatchObject(expected);
});

test("only the options that are unsafe for a server are closed to it, and it refuses them", async () => {
  expect([closedTo("command"), closedTo("library")]).toEqual([[], []]);
  expect(closedTo("http")).toEqual(["test_command", "checks", "hidden_tests", "sandbox"]);
  expect(closedTo("mcp")).toEqual([
    "allow_new_dependencies",
    "test_command",
    "checks",
    "hidden_tests",
    "test_timeout_seconds",
    "sandbox",
  ]);

  await using repo = tempRepo(CART);
  await using server = await serveHere(repo, { run: true });
  await using mcp = await mcpInProcess(server.app, { run: true });
  const [at, withOption] = [await server.add(repo), (name) => ({ patch, [name]: SAMPLES[PROOF_OPTIONS[name].kind] })];
  for (const name of closedTo("http"))
    expect((await server.post(`${at}/verify`, withOption(name))).body.detail).toContain(name);
  for (const name of closedTo("mcp"))
    expect((await mcp.fail("verify_patch", withOption(name))).message).toContain(name);
});

test("a time budget implies a deep proof, and an empty accept is none", async () => {
  await using repo = tempRepo(CART);
  const { run_id } = await verify({ directory: repo.root, env: repo.env, patch, deepSeconds: 5, accept: "" });
  await using app = await repo.app();
  const { proof, accept } = (await app.store.runs.get(run_id)).run.spec;
  expect([proof.deep, accept]).toEqual([true, undefined]);
});

test("the library's page names every option", () => {
  const page = readFileSync(packagePath("docs/library.md"), "utf8");
  const names = optionsOpenTo("library").map(([, option]) => camelCaseOf(option));
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
