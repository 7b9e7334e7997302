import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyRun, undoRun } from "../../src/app/runs/drive.js";
import { findRun, getRun } from "../../src/app/runs/runs.js";
import { move } from "../../src/run/transitions.js";
import { CART, CART_BUG, CART_FIX } from "../support/projects.js";
import { BIN, tempRepo } from "../support/repo.js";
import { contents } from "./contents.js";

const FIX = { "src/cart.js": CART_FIX };
const IS_ROOT = process.getuid() === 0;

/** Runs the command so that permissions hold, also for root. */
function cli(repo, args, cwd = repo.root) {
  const limited = IS_ROOT ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const [program, ...rest] = [...limited, process.execPath, BIN, ...args];
  return spawnSync(program, rest, { cwd, env: repo.env, encoding: "utf8" });
}

async function applied(repo, app, changes) {
  await repo.verify(changes);
  return (await applyRun(app, "last")).run_id;
}

test("undo puts back folders with their modes and owners, and leaves those that were there, empty", async () => {
  await using repo = tempRepo({ ...CART, "keys/deep/old.txt": "old\n", "site/index.html": "x" });
  await repo.verify({ ...FIX, keys: null, "empty/new.txt": "1\n", "made/new.txt": "2\n", site: "a\n", spot: "b\n" });
  for (const folder of ["empty", "site/unused", "spot"]) mkdirSync(join(repo.root, folder), 0o750);
  chmodSync(join(repo.root, "keys"), 0o700);
  chmodSync(join(repo.root, "keys/deep"), 0o2770);
  if (IS_ROOT) execFileSync("chown", ["-R", "1234:5678", "keys", "src", "site"], { cwd: repo.root });
  const before = contents(repo.root);
  await using app = await repo.app();

  await applyRun(app, "last");
  expect(contents(repo.root)["src/cart.js"]).toEqual({ ...before["src/cart.js"], held: CART_FIX });
  expect(contents(repo.root).keys).toBeUndefined();
  await undoRun(app, "last");
  expect(contents(repo.root)).toEqual(before);
});

test("undo refuses on a branch that lacks the patch, and works on the one that has it", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  repo.git("switch", "-c", "fix");
  await applied(repo, app, { ...FIX, "notes.txt": "new\n" });
  const refusal = { code: "patch-not-there" };

  // The new file is untracked, so it stays behind.
  repo.git("stash");
  await expect(undoRun(app, "last")).rejects.toMatchObject(refusal);
  repo.git("stash", "pop");
  repo.git("commit", "-am", "Fix");
  repo.git("switch", "main");
  await expect(undoRun(app, "last")).rejects.toMatchObject(refusal);
  repo.git("switch", "fix");
  repo.commit({});
  repo.git("switch", "main");
  await expect(undoRun(app, "last")).rejects.toMatchObject(refusal);

  repo.git("switch", "fix");
  repo.write({ "notes.txt": null });
  expect((await undoRun(app, "last")).status).toBe("undone");
  expect(repo.read("src/cart.js")).toBe(CART_BUG);
});

test("a patch that git took out can be applied again, and one that is there cannot", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  await applied(repo, app, FIX);
  await expect(applyRun(app, "last")).rejects.toMatchObject({ code: "wrong-state" });
  repo.git("checkout", ".");
  await applyRun(app, "last");
  expect(repo.read("src/cart.js")).toBe(CART_FIX);
});

test("a bare undo takes the run that was applied last", async () => {
  await using repo = tempRepo(CART);
  await using app = await repo.app();
  const ids = [];
  for (const name of ["a", "b", "never"]) {
    await repo.verify({ [`${name}.txt`]: "new\n" });
    ids.push((await getRun(app, "last")).run_id);
  }
  await applyRun(app, ids[1]);
  await applyRun(app, ids[0]);
  expect((await repo.cli("undo", "--json")).json().run_id).toBe(ids[0]);
  expect((await repo.cli("undo", "--json")).json().run_id).toBe(ids[1]);
  expect((await repo.cli("undo")).exitCode).toBe(64);
});

test("apply and undo change nothing if a folder is read-only or a file unreadable", async () => {
  await using repo = tempRepo({ ...CART, "zoo/old.txt": "old\n" });
  await using app = await repo.app();
  await repo.verify({ ...FIX, "zoo/old.txt": "new\n" });
  const refuses = (command, path, mode, restored) => {
    const before = contents(repo.root);
    chmodSync(join(repo.root, path), mode);
    const { status, stderr } = cli(repo, [command]);
    chmodSync(join(repo.root, path), restored);
    expect([status, stderr]).toEqual([64, expect.stringMatching(/Nothing was \w+: .*zoo\//)]);
    expect(contents(repo.root)).toEqual(before);
  };
  const { zoo, "zoo/old.txt": old } = contents(repo.root);

  refuses("apply", "zoo", 0o555, zoo.mode);
  await applyRun(app, "last");
  refuses("undo", "zoo", 0o555, zoo.mode);
  refuses("undo", "zoo/old.txt", 0, old.mode);
  expect(cli(repo, ["undo"]).status).toBe(0);
});

test("a recovery that cannot finish stops only apply and undo in its own checkout", async () => {
  await using repo = tempRepo(CART);
  await using other = tempRepo(CART);
  await using app = await repo.app();
  await repo.verify(FIX);
  const cutOff = (await getRun(app, "last")).run_id;
  const earlier = await applied(repo, app, { "notes.txt": "new\n" });
  await applyRun(app, cutOff);
  await move(app.store, await findRun(app, cutOff), { to: "UNDOING" });
  chmodSync(join(repo.root, "src"), 0o555);

  expect(cli(repo, ["list"], other.root)).toMatchObject({ status: 0, stderr: "" });
  const hint = expect.stringContaining("run `repopilot status` there");
  expect(cli(repo, ["list"])).toMatchObject({ status: 0, stderr: hint });
  expect(cli(repo, ["undo", earlier])).toMatchObject({ status: 64, stderr: hint });

  chmodSync(join(repo.root, "src"), 0o755);
  expect(JSON.parse(cli(repo, ["undo", "--json"]).stdout)).toMatchObject({ run_id: cutOff, status: "undone" });
  expect([repo.read("src/cart.js"), repo.read("notes.txt")]).toEqual([CART_BUG, "new\n"]);
});
