import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verify } from "../../src/app/proofs/verify.js";
import { applyRun, undoRun } from "../../src/app/runs/drive.js";
import { getRun } from "../../src/app/runs/runs.js";
import { CART, CART_BUG, CART_FIX, CART_TESTS } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { contents } from "./contents.js";

const FIX = { "src/cart.js": CART_FIX };

test("edits, additions, deletions, renames, modes, links and binary files are applied, and undone to the byte", async () => {
  await using repo = tempRepo({
    ...CART,
    "old/notes.txt": "a\nb\nc\n",
    "run.sh": "true\n",
    docs: "a file\n",
    "site/index.html": "x",
    "gone.bin": Buffer.from([0, 1]),
  });
  chmodSync(join(repo.root, "run.sh"), 0o755);
  const moves = {
    old: null,
    "new/notes.txt": "a\nb\nc\n",
    docs: null,
    "docs/a.md": "a folder\n",
    site: "now a file\n",
  };
  const patch = repo.patch({
    ...FIX,
    ...moves,
    "gone.bin": null,
    "logo.bin": Buffer.from([0, 255, 13, 10]),
    latest: { link: "new" },
  });
  await using app = await repo.app();
  expect((await verify(app, { patch })).attempt.verdict).toBe("PASS");
  chmodSync(join(repo.root, "src/cart.js"), 0o600);
  const before = contents(repo.root);

  expect((await applyRun(app, "last")).status).toBe("applied");
  expect(repo.git("diff", "--cached")).toBe("");
  expect(contents(repo.root)["src/cart.js"]).toMatchObject({ held: CART_FIX, mode: 0o100600 });
  repo.git("add", "--all");
  expect(`${repo.git("diff", "--cached", "--binary", "-M")}\n`).toBe(patch.toString());
  repo.git("reset", "--quiet");

  expect((await undoRun(app, "last")).status).toBe("undone");
  expect(contents(repo.root)).toEqual(before);
});

test("a checkout with CRLF line ends keeps them", async () => {
  await using repo = tempRepo(CART);
  await repo.verify(FIX);
  repo.git("config", "core.autocrlf", "true");
  repo.write({ "src/cart.js": null });
  repo.git("checkout", "src/cart.js");
  await using app = await repo.app();
  await applyRun(app, "last");
  expect(repo.read("src/cart.js")).toBe(CART_FIX.replaceAll("\n", "\r\n"));
});

test("apply and undo never overwrite a user's later edit, nor an ignored file, nor write through a link", async () => {
  await using repo = tempRepo({ ...CART, ".gitignore": "local.txt\n" });
  await repo.verify({ ...FIX, "local.txt": "theirs\n", "lib/new.txt": "new\n" });
  await using app = await repo.app();
  for (const [edit, putBack] of [
    [{ "src/cart.js": `${CART_BUG}// mine\n` }, { "src/cart.js": CART_BUG }],
    [{ "local.txt": "mine\n" }, { "local.txt": null }],
    [{ lib: { link: repo.home } }, { lib: null }],
  ]) {
    repo.write(edit);
    const before = repo.git("status", "--porcelain", "--ignored");
    await expect(applyRun(app, "last")).rejects.toMatchObject({ code: "edited-since-base" });
    expect(repo.git("status", "--porcelain", "--ignored")).toBe(before);
    repo.write(putBack);
  }

  await applyRun(app, "last");
  repo.write({ "src/cart.js": `${CART_FIX}// mine\n` });
  const edited = contents(repo.root);
  await expect(undoRun(app, "last")).rejects.toMatchObject({ code: "edited-since-apply" });
  expect(contents(repo.root)).toEqual(edited);
});

test("a patch is proven again on a checkout that has moved, and is not applied if it now breaks a test", async () => {
  await using repo = tempRepo(CART);
  await repo.verify(FIX);
  await using app = await repo.app();
  repo.commit({ "test/cart.test.js": `${CART_TESTS}test("down", () => assert.equal(total(1, 50), 0));\n` });
  await expect(applyRun(app, "last")).rejects.toMatchObject({ code: "no-longer-proven" });
  expect(repo.git("status", "--porcelain")).toBe("");

  repo.commit({ "test/cart.test.js": CART_TESTS, "README.md": "Hello\n" });
  expect((await applyRun(app, "last")).status).toBe("applied");
});

test("tests that fail on the written files roll the apply back", async () => {
  const needsIt = `${CART_TESTS}test("rate", async () => assert.ok(await import("../src/rate.js")));\n`;
  await using repo = tempRepo({ ...CART, "test/cart.test.js": needsIt });
  await repo.verify({ ...FIX, "src/rate.js": "export default 1;\n" });
  // A filter of the user's that damages what is checked out.
  repo.git("config", "filter.damage.smudge", "sed s/round/ceil/\\;s/100\\)\\;/99\\)\\;/");
  repo.write({ ".git/info/attributes": "cart.js filter=damage\n" });
  const before = contents(repo.root);
  await using app = await repo.app();
  await expect(applyRun(app, "last")).rejects.toMatchObject({ code: "tests-failed-after-apply" });
  expect(contents(repo.root)).toEqual(before);
  expect((await getRun(app, "last")).state).toBe("READY_FOR_HUMAN_REVIEW");
});

test("a failed patch cannot be applied", async () => {
  await using repo = tempRepo(CART);
  await repo.verify({ "src/cart.js": "syntax error" });
  await using app = await repo.app();
  await expect(applyRun(app, "last")).rejects.toMatchObject({ code: "wrong-state" });
});

test("kill -9 in the middle of an apply leaves none of the patch, and in the middle of an undo too", async () => {
  await using repo = tempRepo(CART);
  const many = Object.fromEntries(
    Array.from({ length: 150 }, (_, index) => [`data/${1000 + index}.txt`, `${index}\n`]),
  );
  await repo.verify({ ...FIX, ...many });
  const before = contents(repo.root);
  const killWhen = async (command, isTime) => {
    const { child, done } = repo.start([command, "last"]);
    while (!isTime() && child.exitCode === null) await new Promise((resolve) => setTimeout(resolve, 1));
    child.kill("SIGKILL");
    await done;
  };
  const has = (number) => existsSync(join(repo.root, `data/${number}.txt`));

  await killWhen("apply", () => has(1010));
  expect(has(1010)).toBe(true);
  expect((await repo.cli("status", "--json")).json().state).toBe("READY_FOR_HUMAN_REVIEW");
  expect(contents(repo.root)).toEqual(before);

  expect((await repo.cli("apply", "--json")).json().state).toBe("APPLIED");
  expect(Object.keys(many).every((path) => existsSync(join(repo.root, path)))).toBe(true);
  await killWhen("undo", () => !has(1010));
  expect((await repo.cli("status", "--json")).json().state).toBe("UNDONE");
  expect(contents(repo.root)).toEqual(before);
  expect(readdirSync(join(repo.home, "tmp"))).toEqual([]);
});

test("content that a clean filter hides from git refuses the apply", async () => {
  await using repo = tempRepo(CART);
  await repo.verify(FIX);
  repo.git("config", "filter.local.clean", "sed /LOCAL/d");
  repo.write({ ".git/info/attributes": "cart.js filter=local\n", "src/cart.js": `${CART_BUG}// LOCAL\n` });
  expect(repo.git("diff")).toBe("");
  await using app = await repo.app();
  await expect(applyRun(app, "last")).rejects.toMatchObject({
    code: "hidden-by-filter",
    message: expect.stringContaining("src/cart.js"),
  });
  expect(repo.read("src/cart.js")).toBe(`${CART_BUG}// LOCAL\n`);

  // Other line ends hide nothing.
  repo.git("config", "core.autocrlf", "input");
  repo.write({ "src/cart.js": CART_BUG.replaceAll("\n", "\r\n") });
  expect((await applyRun(app, "last")).status).toBe("applied");
});

test("an ignored file in the way is named, be it at the path, above it or below it", async () => {
  await using repo = tempRepo({ ...CART, ".gitignore": "*.local\n", "site/index.html": "x" });
  await repo.verify({ ...FIX, "a.local": "1\n", "b.local/new.txt": "2\n", site: "a file\n" });
  await using app = await repo.app();
  for (const path of ["a.local", "b.local", "site/deep/c.local"]) {
    repo.write({ [path]: "mine\n" });
    await expect(applyRun(app, "last")).rejects.toThrow(`in the place of your ${path}.`);
    repo.write({ [path]: null });
  }
});
