import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { proofOptions } from "../../dist/app/proofs/requests.js";
import { NO_GRANTS } from "../../dist/core/run.js";
import { move } from "../../dist/run/transitions.js";

const STEPS = ["PLAN_VALIDATION", "BASELINE_VALIDATION", "IMPLEMENTATION", "SCOPE_VALIDATION", "FAST_TESTS"];
const DIFF_LINES = 5000;
const FILES = 5000;
export const TESTS = 50_000;

export function createProject(root) {
  const files = {
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    "work.js": "export {};\n",
    "work.test.js": 'import { test } from "node:test";\ntest("works", () => import("./work.js"));\n',
  };
  mkdirSync(root);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=B", "-c", "user.email=b@example.com", ...args], { cwd: root });
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "-m", "Base");
  return root;
}

/** A made-up passed run, with the eight events that a real one has. */
async function storeRun({ store, folder }, task, more) {
  const spec = {
    kind: "do",
    task,
    repository: folder,
    base: { commit: "0".repeat(40) },
    implementer: { name: "model" },
  };
  let stored = await store.runs.create({
    ...spec,
    grants: NO_GRANTS,
    proof: proofOptions(),
    max_attempts: 3,
    retrieval_limit: 8,
  });
  const attempt = {
    number: 1,
    created_at: stored.run.created_at,
    summary: "Rounds the total to the nearest cent.",
    patch_sha256: "0".repeat(64),
    changed_files: ["src/cart.js"],
    verdict: "PASS",
    assurance: "ASSURANCE_FULL",
    tests: {
      fixed: ["cart.test.js::case 0"],
      new_api: [],
      broken: [],
      pre_existing: [],
      flaky: [],
      passed_count: TESTS,
    },
    ...more,
  };
  for (const to of STEPS) stored = await move(store, stored, { to });
  stored = await move(store, stored, { to: "FINAL_TESTS", attempts: [attempt] });
  return (await move(store, stored, { to: "READY_FOR_HUMAN_REVIEW" })).run.id;
}

export async function storeRuns(app, count) {
  // This connection only fills the store. The server opens its own, as it always does.
  await sql`pragma synchronous = off`.execute(app.store.db);
  const ids = [];
  while (ids.length < count) ids.push(await storeRun(app, `Round the total of cart ${ids.length}`));
  return ids;
}

export async function storeHugeRun(app) {
  const half = DIFF_LINES / 2;
  const side = (sign, call) =>
    Array.from(
      { length: half },
      (_, at) => `${sign}export const price${at} = Math.${call}(cents * ${at}); // "${at}"\n`,
    );
  const header = `diff --git a/src/cart.js b/src/cart.js\n--- a/src/cart.js\n+++ b/src/cart.js\n@@ -1,${half} +1,${half} @@\n`;
  const paths = Array.from({ length: FILES - 1 }, (_, at) => `src/part${at}.js`);
  const small = (path) =>
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1,2 +1,2 @@\n import "./cart.js";\n-old("${path}");\n+use("${path}");\n`;
  const suite = (first) => ({
    tests: Array.from({ length: TESTS }, (_, at) => {
      return { id: `cart.test.js::case ${at}`, file: "cart.test.js", outcome: at === 0 ? first : "passed" };
    }),
    load_errors: [],
  });
  const { blobs } = app.store;
  return storeRun(app, "A huge run", {
    changed_files: ["src/cart.js", ...paths],
    patch_sha256: await blobs.put(
      Buffer.from([header, ...side("-", "floor"), ...side("+", "round"), ...paths.map(small)].join("")),
    ),
    evidence_sha256: await blobs.putJson({ suites: { baseline: suite("failed"), frozen: suite("passed") } }),
  });
}
