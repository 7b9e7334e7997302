import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handOver } from "../../src/app/workers/hand-over.js";
import { openMirror } from "../../src/app/workers/mirrors.js";
import { isNetworkUrl, packCommit, withoutCredentials } from "../../src/git/packed-commit.js";
import { change, SPEC } from "../store/support.js";
import { freePort } from "../support/postgres-server.js";
import { tempRepo } from "../support/repo.js";

const gitIn = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();

/** Sends HEAD through the store, and gives what arrives. */
async function ship(repo) {
  await using app = await repo.app();
  const commit = repo.git("rev-parse", "HEAD");
  const keep = async (_key, make) => app.store.blobs.put(await make());
  const parcels = await packCommit(repo.root, commit, { useRemotes: true, keep });
  const [mirror] = await Promise.all([1, 2].map(() => openMirror(app, repo.root, parcels)));
  gitIn(mirror, "archive", commit);
  const packs = await Promise.all(parcels.flatMap(({ pack_sha256: hash }) => (hash ? app.store.blobs.get(hash) : [])));
  const objects = packs.map((pack) => pack.readUInt32BE(8));
  return { parcels, objects, mirror, history: gitIn(mirror, "log", "--format=%s", commit).split("\n") };
}

test.for([
  ["https://github.com/a/b.git", true],
  ["git@github.com:a/b.git", true],
  ["ssh://git@host:2222/b", true],
  ["host:/srv/b.git", true],
  ["/srv/b.git", false],
  ["../b", false],
  ["file:///srv/b.git", false],
  ["ext::sh -c true", false],
  ["--upload-pack=x:y", false],
])("%s is a network URL: %s", ([url, expected]) => {
  expect(isNetworkUrl(url)).toBe(expected);
});

test.for([
  ["https://ada:s3@cret@host/a/b", "https://host/a/b"],
  ["https://s3cret@host/a@b?token=s3cret", "https://host/a@b"],
  ["ssh://git:s3cret@host/b", "ssh://git@host/b"],
  ["git@host:a/b", "git@host:a/b"],
])("%s is stored as %s", ([url, stored]) => {
  expect(withoutCredentials(url)).toBe(stored);
});

test("without a remote the history travels, but only the commit's own files, and its submodules'", async () => {
  await using inner = tempRepo({ "lib.js": "inner" });
  await using repo = tempRepo({ "a.js": "1", "deleted.txt": "An old secret." });
  repo.commit({ "deleted.txt": null }, "Second");
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "vendor/lib");
  repo.commit({}, "Third");

  const { history, mirror, parcels, objects } = await ship(repo);

  expect([history, objects]).toEqual([
    ["Third", "Second", "Base"],
    [7, 3],
  ]);
  expect(() => gitIn(mirror, "cat-file", "-e", repo.git("rev-parse", "HEAD~2:deleted.txt"))).toThrow();
  expect(gitIn(join(mirror, "vendor/lib"), "show", `${parcels[1].commit}:lib.js`)).toBe("inner");
});

test("what was pushed comes from the remote, and only the rest goes through the store", async (context) => {
  await using repo = tempRepo({ "a.js": "1", "b.js": "2" });
  const port = await freePort();
  repo.git("clone", "--bare", ".", join(repo.scratch, "cart.git"));
  const flags = ["--export-all", "--verbose", "--listen=127.0.0.1", `--port=${port}`, `--base-path=${repo.scratch}`];
  const daemon = spawn(join(repo.git("--exec-path"), "git-daemon"), flags);
  context.onTestFinished(() => void daemon.kill());
  await once(daemon.stderr, "data");
  repo.git("remote", "add", "origin", `git://127.0.0.1:${port}/cart.git`);
  repo.git("fetch", "origin");

  expect(await ship(repo)).toMatchObject({ objects: [], history: ["Base"] });
  repo.commit({ "a.js": "3" }, "Never pushed");
  expect(await ship(repo)).toMatchObject({ objects: [3], history: ["Never pushed", "Base"] });

  repo.git("tag", "-a", "v1", "-m", "Release", "HEAD~1");
  const { mirror, objects } = await ship(repo);
  expect([objects, gitIn(mirror, "describe", repo.git("rev-parse", "HEAD"))]).toEqual([[4], repo.git("describe")]);
});

test("a worker has the tags that the checkout has now", async () => {
  await using repo = tempRepo({ "a.js": "1" });
  const tagsSent = async () => gitIn((await ship(repo)).mirror, "for-each-ref", "refs/tags");
  repo.git("tag", "-a", "v1", "-m", "Release");
  repo.commit({ "a.js": "2" });
  expect(await tagsSent()).toBe(repo.git("for-each-ref", "refs/tags"));
  repo.git("tag", "-d", "v1");
  repo.git("tag", "v2");
  expect(await tagsSent()).toBe(repo.git("for-each-ref", "refs/tags"));
});

test("a base that the checkout lacks, such as a pull request's, travels whole", async () => {
  await using repo = tempRepo({ "a.js": "1", "b.js": "2" });
  await using upstream = tempRepo({ "a.js": "1", "b.js": "2" });
  const commit = upstream.commit({ "a.js": "3" }, "Not fetched");
  const input = `${upstream.git("rev-parse", "HEAD", "HEAD^{tree}", "HEAD:a.js")}\n`;
  const lacking = execFileSync("git", ["pack-objects", "--quiet", "--stdout"], { cwd: upstream.root, input });
  await using app = await repo.app();
  const { runs, blobs, handovers } = app.store;
  const created = await runs.create({
    ...SPEC,
    repository: repo.root,
    base: { commit, pack_sha256: await blobs.put(lacking) },
  });
  // With no step ahead it needs no queue, and so no PostgreSQL.
  const { id } = (await runs.update(created, change({ state: "AWAITING_APPROVAL" }))).run;

  await handOver(app, id);

  const mirror = await openMirror(app, repo.root, (await handovers.get(id)).parcels);
  expect(gitIn(mirror, "show", `${commit}:a.js`, `${commit}:b.js`)).toBe("32");
});
