// The rule behind the test plan, with the project's own command as the judge.
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isAccepting } from "../../src/core/proof.js";
import { tempRepo } from "../support/repo.js";

const HEAD = 'import assert from "node:assert/strict";\nimport { test } from "node:test";\n';

/** Each way to run a check of the value in one module: the step, and the files that it needs. */
const STEPS = {
  runner: (name, from) => [
    `node --test ${name}.test.js`,
    { [`${name}.test.js`]: `${HEAD}${from}test("a", () => assert.equal(value, 1));` },
  ],
  script: (name, from) => [`node ${name}.js`, { [`${name}.js`]: `${from}process.exit(value - 1);` }],
  piped: (name, from) => [`node ${name}.js | grep -q 1`, { [`${name}.js`]: `${from}console.log(value);` }],
  shell: (name, from) => [
    `sh ${name}.sh`,
    {
      [`${name}.sh`]: `set -e\nfor each in ${name}; do node $each.js; done\n`,
      [`${name}.js`]: `${from}process.exit(value - 1);`,
    },
  ],
  atExit: (name, from) => [
    `node --test ${name}.test.js`,
    {
      [`${name}.test.js`]: `${HEAD}${from}test("a", () => {});\nprocess.on("beforeExit", () => { process.exitCode = value - 1; });`,
    },
  ],
};
const SCRIPT_NAMES = ["pretest", "posttest", "test:more", "build", "typecheck", "inline", "subshell"];
const BREAKS = ["export const value = 2;", "export const value = ;", 'throw new Error("no");\nexport const value = 1;'];

const step = fc.record({
  kind: fc.constantFrom(...Object.keys(STEPS)),
  place: fc.constantFrom(...SCRIPT_NAMES),
  owner: fc.nat(2),
});
const packages = fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });

/** Each step checks a module of its own, which may lie in any package. None is declared as a dependency. */
function filesOf(all) {
  const files = {
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ name: "shop", workspaces: ["p*"], scripts: { test: "npm test --workspaces" } }),
  };
  const modules = [];
  for (const [index, steps] of all.entries()) {
    const scripts = { test: "node --test own.test.js" };
    const add = (name, line) =>
      Object.assign(scripts, { [name]: scripts[name] ? `${scripts[name]} && ${line}` : line });
    files[`p${index}/own.test.js`] = `${HEAD}test("own", () => assert.ok(1));`;
    for (const [number, { kind, place, owner }] of steps.entries()) {
      const module = `p${owner % all.length}/src/m${modules.length}.js`;
      const [line, own] = STEPS[kind](`step${number}`, `import { value } from "../${module}";\n`);
      modules.push(module);
      files[module] = "export const value = 1;";
      for (const [path, text] of Object.entries(own)) files[`p${index}/${path}`] = text;
      if (/^(inline|subshell)$/.test(place)) add("test", place === "inline" ? line : `(cd . && ${line})`);
      else add(place, line);
    }
    for (const name of ["test:more", "build", "typecheck"]) if (scripts[name]) add("test", `npm run ${name}`);
    files[`p${index}/package.json`] = JSON.stringify({ name: `p${index}`, type: "module", scripts });
  }
  return { files, modules };
}

test("whenever the project's own command passes on the base and fails with the patch, the patch is not accepted", async () => {
  const property = fc.asyncProperty(packages, fc.nat(), fc.constantFrom(...BREAKS), async (all, which, broken) => {
    const { files, modules } = filesOf(all);
    const changes = { [modules[which % modules.length]]: broken };
    await using repo = tempRepo(files);
    const passes = () =>
      spawnSync("npm", ["test"], { cwd: repo.root, env: { PATH: process.env.PATH, HOME: repo.home } }).status === 0;
    const onBase = passes();
    const attempt = await repo.verify(changes);
    repo.write(changes);

    expect([onBase, passes()]).toEqual([true, false]);
    expect(isAccepting(attempt.verdict), JSON.stringify(attempt)).toBe(false);
    expect(attempt.verdict).toBe("FAIL");
  });
  await fc.assert(property, { seed: 14, numRuns: Number(process.env.TEST_PROPERTY_RUNS ?? 8), endOnFailure: true });
}, 3_600_000);
