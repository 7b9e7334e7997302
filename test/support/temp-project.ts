import { join } from "node:path";
import which from "which";
import { codebaseOf } from "../../src/ecosystems/ecosystems.js";
import { openCheckout } from "../../src/git/checkout.js";
import { Trees } from "../../src/git/trees.js";
import { detectProject, readConfig } from "../../src/project/project.js";
import { prepareProject } from "../../src/proof/prepare.js";
import { runSuite } from "../../src/proof/run-suite.js";
import { openSandbox } from "../../src/sandbox/sandboxes.js";
import { needs } from "./needs.js";
import { tempRepo } from "./repo.js";

export const packageJson = (test, more = {}) =>
  `${JSON.stringify({ name: "shop", version: "1.0.0", scripts: { test }, ...more }, null, 2)}\n`;

// One manifest for each ecosystem, so that all tests share one sealed environment.
export const GO_MOD = {
  "go.mod": "module example.com/shop\n\ngo 1.21\n\nrequire github.com/google/uuid v1.6.0\n",
  "go.sum":
    "github.com/google/uuid v1.6.0 h1:NIvaJDMOsjHA8n1jAhLSgzrAzy1Hgr+hNrb57e+94F0=\n" +
    "github.com/google/uuid v1.6.0/go.mod h1:TIyPZe4MgqvfeYDBFedMoGGpEw/LqOeaOT+nhxU+yHo=\n",
};
export const CARGO_TOML = { "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n' };
export const VITEST_PACKAGE = {
  "package.json": packageJson("vitest", { type: "module", devDependencies: { vitest: "3.2.4" } }),
};
export const JEST_PACKAGE = { "package.json": packageJson("jest", { devDependencies: { jest: "29.7.0" } }) };

export function needsProgram(context, program) {
  needs(context, !program || which.sync(program, { nothrow: true }), program);
}

/** "outcome ID" for each test, sorted. */
export const outcomesOf = (suite) => suite.tests.map(({ id, outcome }) => `${outcome} ${id}`).sort();

/** A committed project, and the means to run its suites one at a time. */
export async function tempProject(files, { changed = [], env = {}, sandbox = undefined } = {}) {
  const repo = tempRepo(files);
  const trees = await Trees.open(await openCheckout(repo.root), join(repo.scratch, "trees"));
  const base = await trees.treeOf(repo.git("rev-parse", "HEAD"));
  const detect = async (paths = changed) =>
    detectProject(await codebaseOf(trees, base), await readConfig(trees, base), { changedPaths: paths });
  const prepared = async () => {
    const place = { cacheFolder: join(repo.home, "environments"), userEnv: { ...process.env, ...env } };
    const context = {
      ...place,
      trees,
      sandbox: sandbox ?? (await openSandbox()),
      options: {},
      progress() {},
      signal: new AbortController().signal,
    };
    return prepareProject(context, await detect(), base);
  };
  return {
    repo,
    trees,
    base,
    detect,
    prepared,
    /** The suite on the base with these files changed. */
    async suite(changes = {}, selection = undefined, options = {}) {
      const contents = new Map(
        Object.entries(changes).map(([path, text]) => [path, text === null ? undefined : Buffer.from(text)]),
      );
      return runSuite(await prepared(), await trees.withFiles(base, contents), selection, options);
    },
    [Symbol.asyncDispose]: () => repo[Symbol.asyncDispose](),
  };
}
