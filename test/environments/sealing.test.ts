import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/hash.js";
import { ecosystems } from "../../src/ecosystems/ecosystems.js";
import { networkSettings } from "../../src/environments/registries.js";
import { installRulesOf } from "../../src/project/ecosystem.js";
import { packageJson, tempProject } from "../support/temp-project.js";

const yaml = (config) => ({ "repopilot.yaml": JSON.stringify(config) });
/** Leaves the project a cache of its own, in place of the one that tests share. */
const withOwnCache = ({ repo }) => {
  rmSync(join(repo.home, "environments"));
  return join(repo.home, "environments");
};

test("what set-up downloads is kept, and what it builds from the source is built again in each copy", async () => {
  let downloads = 0;
  await using server = createServer((_request, response) => response.end(`download ${++downloads}\n`));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const setup = `sh fetch.sh && cp source.txt made.txt`;
  await using project = await tempProject({
    ...yaml({ setup, build: "cp made.txt built.txt", test: "cat data.txt built.txt; echo $MODE", env: { MODE: 7 } }),
    "fetch.sh": `bash -c 'exec 3<>/dev/tcp/127.0.0.1/${server.address().port} && printf "GET / HTTP/1.0\\r\\n\\r\\n" >&3 && tail -1 <&3 > data.txt'`,
    "source.txt": "base\n",
  });

  expect((await project.suite({ "source.txt": "patched\n" })).log).toBe("download 1\npatched\n7\n");
  expect((await project.suite()).log).toBe("download 1\nbase\n7\n");
});

test("tests cannot write to dependencies, and what they write to the build cache is gone by the next run", async () => {
  const setup = "mkdir node_modules && touch node_modules/a $HOME/cached";
  const line =
    "ls $HOME; touch $HOME/poison; touch node_modules/b 2>/dev/null || echo sealed; touch node_modules/.cache/c && echo scratch";
  await using project = await tempProject(yaml({ setup, test: line }));

  for (const _run of [1, 2]) expect((await project.suite()).log).toBe("cached\nsealed\nscratch\n");
});

test("nothing is written through a link that a patch puts where set-up made a folder", async () => {
  await using project = await tempProject(yaml({ setup: "mkdir -p a/node_modules && touch a/x.lock", test: "true" }));
  const [copy, outside] = [join(project.repo.root, "copy"), join(project.repo.scratch, "outside")];
  mkdirSync(outside);
  project.repo.write({ "copy/.git/HEAD": "", "copy/a": { link: outside } });

  const mounts = await (await project.prepared()).environment.addInstalled(copy);
  expect(readdirSync(outside)).toEqual([]);
  expect(mounts.filter(({ target }) => target.includes("node_modules"))).toEqual([]);
});

test("only the ignored files that `copy` names reach the tests, and an edit to one changes the key", async () => {
  await using project = await tempProject({
    ...yaml({ copy: ["data/*.bin"], test: "ls -A data; cat data/a.bin" }),
    ".gitignore": "data\n",
  });
  project.repo.write({ "data/a.bin": "one", "data/.env": "secret" });
  const first = await project.suite();
  project.repo.write({ "data/a.bin": "three" });
  const second = await project.suite();

  expect([first.log, second.log]).toEqual(["a.bin\none", "a.bin\nthree"]);
  expect(second.environment).not.toBe(first.environment);
});

test("a Git LFS pointer is filled from the checkout's store, if the file is there", async () => {
  const pointer = (text) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(text)}\nsize ${text.length}\n`;
  await using project = await tempProject({
    ...yaml({ test: "cat a.bin b.bin" }),
    ".gitattributes": "*.bin filter=lfs -text\n",
    "a.bin": pointer("large"),
    "b.bin": pointer("not fetched"),
  });
  const oid = sha256("large");
  project.repo.write({ [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: "large" });

  expect((await project.suite()).log).toBe(`large${pointer("not fetched")}`);
});

test("a failed set-up names its step and is not kept", async () => {
  await using project = await tempProject(yaml({ setup: ["true", "echo no such package; exit 3"], test: "true" }));
  const cache = withOwnCache(project);

  await expect(project.suite()).rejects.toMatchObject({
    code: "setup-failed",
    message: expect.stringMatching(/exit 3`:\nno such package/),
  });
  expect(readdirSync(cache)).toEqual([]);
});

test("a new environment evicts an old one that no longer fits", async () => {
  await using project = await tempProject(yaml({ test: "true" }), { env: { REPOPILOT_CACHE_MB: "1" } });
  const old = join(withOwnCache(project), "old");
  mkdirSync(old, { recursive: true });
  writeFileSync(join(old, "contents.json"), JSON.stringify({ bytes: 2 ** 21 }));
  utimesSync(join(old, "contents.json"), 1, 1);

  await project.prepared();
  expect(existsSync(old)).toBe(false);
});

test("set-up asks the user's mirror, and tests see none of their settings", async () => {
  const asked = [];
  await using mirror = createServer((request, response) => {
    asked.push([request.url, request.headers.authorization]);
    response.writeHead(404).end("{}");
  });
  await new Promise((resolve) => mirror.listen(0, "127.0.0.1", resolve));
  const place = `//127.0.0.1:${mirror.address().port}/`;
  const env = { npm_config_registry: undefined, NPM_CONFIG_REGISTRY: undefined };
  await using project = await tempProject(
    { "package.json": packageJson("ls -A ~; env", { optionalDependencies: { "only-on-the-mirror": "1" } }) },
    { env },
  );
  withOwnCache(project);
  env.HOME = join(project.repo.scratch, "user");
  mkdirSync(env.HOME);
  writeFileSync(join(env.HOME, ".npmrc"), `registry=http:${place}\n${place}:_authToken=dummy\n`);

  const { log } = await project.suite();
  expect(asked).toContainEqual(["/only-on-the-mirror", "Bearer dummy"]);
  expect(log).not.toMatch(/dummy|127\.0\.0\.1/);
});

test("certificates and mirrors are passed on to set-up, and other variables are not", () => {
  const { env, mounts } = networkSettings(
    {
      HOME: "/nonexistent",
      SSL_CERT_FILE: process.execPath,
      PIP_INDEX_URL: "http://mirror/",
      AWS_SECRET: "x",
    },
    installRulesOf(ecosystems),
  );

  expect(env).toMatchObject({ PIP_INDEX_URL: "http://mirror/", UV_DEFAULT_INDEX: "http://mirror/" });
  expect(env.REQUESTS_CA_BUNDLE).toBe(env.SSL_CERT_FILE);
  expect(env).not.toHaveProperty("AWS_SECRET");
  expect(mounts).toContainEqual({ source: process.execPath, target: env.SSL_CERT_FILE });
});
