import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, renameSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verify } from "../../src/app/proofs/verify.js";
import { applyRun } from "../../src/app/runs/drive.js";
import { getDiff } from "../../src/app/runs/runs.js";
import { openCheckout } from "../../src/git/checkout.js";
import { writeCopy } from "../../src/git/copy.js";
import { Trees } from "../../src/git/trees.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";

const FIX = { "src/cart.js": CART_FIX };
let copies = 0;

/** Writes a copy of `base` with `files` changed, and gives a way to run git in it. */
async function copyOf(repo, base, files = {}, options = {}) {
  await using trees = await Trees.open(await openCheckout(repo.root), repo.home, {
    cacheFolder: join(repo.home, "git"),
  });
  const commit = repo.git("rev-parse", `${base}^{commit}`);
  trees.setBase(commit);
  const changes = new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
  const cwd = join(repo.scratch, `copy-${copies++}`);
  await writeCopy(trees, await trees.withFiles(await trees.treeOf(commit), changes), cwd, options);
  return (...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** v1 and v2 come before the branch `base`, and v3 after it. */
function released() {
  const repo = tempRepo({ "a.txt": "1\n", "site/index.html": "old\n" });
  repo.git("tag", "v1");
  repo.commit({ "a.txt": "2\n" }, "Second");
  repo.git("tag", "-a", "v2", "-m", "Release");
  repo.commit({ "a.txt": "3\n", "site/index.html": "new\n" }, "Third");
  repo.git("branch", "base");
  repo.commit({ "a.txt": "the answer\n" }, "Later");
  repo.git("tag", "-a", "v3", "-m", "Release");
  return repo;
}

/** Puts a clone in the repository's place. */
function recloned(repo, ...flags) {
  repo.git("config", "uploadpack.allowFilter", "true");
  const origin = join(repo.scratch, "origin");
  renameSync(repo.root, origin);
  execFileSync("git", ["clone", "--quiet", ...flags, `file://${origin}`, repo.root], { stdio: "pipe" });
}

test("a copy has the base's history and tags, the patch staged, and nothing later", async () => {
  await using repo = released();
  const git = await copyOf(repo, "base", { "a.txt": "patched\n" });
  expect(git("describe")).toBe(repo.git("describe", "base"));
  expect(git("tag")).toBe("v1\nv2");
  expect(git("log", "--all", "--topo-order", "--format=%s")).toBe("Third\nSecond\nBase");
  expect(git("show", "v1:a.txt")).toBe("1");
  expect(git("status", "--porcelain")).toBe("M  a.txt");
  git("fsck", "--full");
  const objects = git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)");
  for (const later of ["v3", "main", "main:a.txt"]) expect(objects).not.toContain(repo.git("rev-parse", later));
});

test("an agent's copy has no history", async () => {
  await using repo = released();
  const git = await copyOf(repo, "base", {}, { hasHistory: false });
  expect([git("log", "--all", "--format=%s"), git("tag")]).toEqual(["Copy", ""]);
});

test.each([
  [["--depth=1"], "Later", "v3"],
  [["--depth=3"], "Later\nThird\nSecond", "v2\nv3"],
  [["--filter=blob:none", "--sparse"], "Later\nThird\nSecond\nBase", "v1\nv2\nv3"],
  [["--filter=tree:0", "--sparse"], "Later\nThird\nSecond\nBase", "v1\nv2\nv3"],
])("a copy of a clone made with %j has all the files, and the history that the clone has", async (flags, log, tags) => {
  await using repo = released();
  recloned(repo, ...flags);
  const git = await copyOf(repo, "HEAD");
  expect([git("log", "--format=%s"), git("tag"), git("describe", "--dirty")]).toEqual([log, tags, "v3"]);
  expect(git("show", "HEAD:site/index.html")).toBe("new");
});

test("in a large repository, a copy has every commit and tag, and the files of the newest only", async () => {
  await using repo = released();
  for (let number = 0; number < 20; number++) repo.git("commit", "--allow-empty", "-m", "More");
  // A file with a hole takes no room.
  const pack = join(repo.root, `.git/objects/pack/pack-${"0".repeat(40)}`);
  repo.git("repack", "-ad");
  const real = readdirSync(join(pack, "..")).find((name) => name.endsWith(".idx"));
  execFileSync("cp", [join(pack, "..", real), `${pack}.idx`]);
  writeFileSync(`${pack}.pack`, "");
  truncateSync(`${pack}.pack`, 300 * 2 ** 20);
  utimesSync(`${pack}.pack`, 0, 0);

  const git = await copyOf(repo, "HEAD");
  expect([git("describe"), git("rev-list", "--count", "HEAD")]).toEqual([repo.git("describe"), "24"]);
  expect(git("show", "HEAD~19:a.txt")).toBe("the answer");
  expect(() => git("show", "v1:a.txt")).toThrow();
});

test("what is done to one copy's history, or to the cache, does not reach the next copy", async () => {
  await using repo = released();
  const packs = join((await copyOf(repo, "base"))("rev-parse", "--absolute-git-dir"), "objects/pack");
  for (const name of readdirSync(packs)) {
    chmodSync(join(packs, name), 0o644);
    writeFileSync(join(packs, name), "damaged");
  }
  expect((await copyOf(repo, "base"))("show", "v1:a.txt")).toBe("1");
  rmSync(join(repo.home, "git"), { recursive: true });
  expect((await copyOf(repo, "base"))("show", "v1:a.txt")).toBe("1");
});

const readsTag = (expression) => `import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { total } from "../src/cart.js";
test("released", () => {
  assert.equal(String(${expression}).trim(), "v2");
  assert.equal(total(1, 50), 0);
});
`;

test.each([
  ["the tests", { "test/release.test.js": readsTag('execSync("git describe --tags --always")') }],
  [
    "set-up",
    {
      "test/release.test.js": readsTag('readFileSync("_version.py")'),
      "repopilot.yaml": "setup: git describe --tags --always > _version.py\n",
    },
  ],
])("a new tag that is read by %s shows a break that its absence hid", async (_, files) => {
  await using repo = tempRepo({ ...CART, ...files });
  expect((await repo.verify(FIX)).tests.broken).toEqual([]);
  repo.git("tag", "v2");
  expect((await repo.verify(FIX)).tests.broken).toEqual(["test/release.test.js::released"]);
});

test("a blobless, sparse clone gets verdicts on its whole tree, fetches once, and is not written to", async () => {
  await using repo = tempRepo({ ...CART, "site/index.html": "<p>\n" });
  const patch = repo.patch(FIX);
  const site = repo.patch({ "site/index.html": "<br>\n" });
  recloned(repo, "--filter=blob:none", "--sparse");
  repo.git("sparse-checkout", "set", "src");
  const inGit = () => readdirSync(join(repo.root, ".git"), { recursive: true });
  const before = inGit();
  await using app = await repo.app();

  expect((await verify(app, { patch })).attempt.verdict).toBe("PASS");
  rmSync(join(repo.scratch, "origin"), { recursive: true });
  expect((await applyRun(app, "last")).status).toBe("applied");

  repo.write({ "test/cart.test.js": "syntax error", "new/notes.txt": "outside\n" });
  await verify(app, {});
  expect(String((await getDiff(app, "last")).diff).match(/(?<=^diff --git a\/)\S+/gm)).toEqual([
    "new/notes.txt",
    "src/cart.js",
    "test/cart.test.js",
  ]);
  expect(inGit()).toEqual(before);

  repo.write({ test: null, new: null });
  await verify(app, { patch: site });
  await expect(applyRun(app, "last")).rejects.toMatchObject({ code: "outside-sparse-checkout" });

  rmSync(join(repo.home, "git"), { recursive: true });
  await expect(verify(app, { patch })).rejects.toMatchObject({ code: "fetch-failed" });
});
