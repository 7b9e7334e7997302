// What was released keeps working. scripts/interface-fixture.js makes the lists in releases/.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { interfaceOf } from "./interface.js";

const RELEASES = join(import.meta.dirname, "releases");

test("every released export, command, flag, JSON field, route and tool is there, and asks for no more", async () => {
  await using repo = tempRepo(CART);
  const patch = repo.save("fix.patch", repo.patch({ "src/cart.js": CART_FIX }));
  const now = Object.values(await interfaceOf(packagePath(""), patch, { cwd: repo.root, env: repo.env })).flat();
  const fixtures = readdirSync(RELEASES).filter((name) => name.endsWith(".json.gz"));
  expect(fixtures).toContain("0.1.0.json.gz");

  for (const name of fixtures) {
    const released = Object.values(JSON.parse(gunzipSync(readFileSync(join(RELEASES, name))))).flat();
    expect(released.filter((line) => !now.includes(line))).toEqual([]);
    const bodies = released.flatMap((line) => / input: ([A-Z]\w+)$/.exec(line)?.[1] ?? []);
    const inputs = [...bodies, ...released.flatMap((line) => /^(.* input): object$/.exec(line)?.[1] ?? [])];
    const demands = now.filter((line) => inputs.some((at) => line.startsWith(`${at}.`)) && line.endsWith(" required"));
    expect(demands.filter((line) => !released.includes(line))).toEqual([]);
  }
});

test("a program written for 0.1.0 compiles against today's declarations, and gives what it gave", async () => {
  await using repo = tempRepo(CART);
  repo.commit({ "src/cart.js": CART_FIX });
  const node = (cwd, ...args) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env: repo.env, encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  const installed = join(repo.scratch, "node_modules/repopilot");
  mkdirSync(installed, { recursive: true });
  cpSync(packagePath("package.json"), join(installed, "package.json"));
  symlinkSync(packagePath("src"), join(installed, "src"));
  node(installed, packagePath("scripts/declarations.js"));
  cpSync(join(RELEASES, "0.1.0.mts"), join(repo.scratch, "program.mts"));
  const strictly = ["--strict", "--module", "nodenext", "--target", "es2022"];
  node(repo.scratch, packagePath("node_modules/typescript/bin/tsc"), ...strictly, "program.mts");

  rmSync(installed, { recursive: true });
  symlinkSync(packagePath(""), installed);
  expect(JSON.parse(node(repo.root, join(repo.scratch, "program.mjs")))).toEqual({
    verdict: "PASS",
    assurance: "ASSURANCE_FULL",
    lists: [["test/cart.test.js::rounds"], [], [], [], []],
    numbers: [1, 0, 0, 3],
    names: ["string", "string", "string"],
    changed: ["src/cart.js"],
    ranges: [],
    notices: [],
    places: [["src/cart.js:1-4 function total", true]],
    hasWarnings: true,
    hasSteps: true,
    error: ["unknown-revision", "string", true],
  });
});
