// The real micromamba, against a small channel on the loopback.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { nodeRequirements } from "../../src/ecosystems/node/managers/runtime.js";
import { PYTHON, pythonRequirements } from "../../src/ecosystems/python/managers/interpreter.js";
import { upgradesFor } from "../../src/environments/toolchains/dependencies.js";
import { mirrorIn } from "../../src/environments/toolchains/mirror.js";
import { provideTool } from "../../src/environments/toolchains/provide.js";
import { meets, ofItsTime, versionToInstall } from "../../src/environments/toolchains/versions.js";
import { workflowVersions } from "../../src/environments/toolchains/workflow-versions.js";
import { filesOf } from "../support/files.js";
import { needs } from "../support/needs.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { needsProgram, packageJson } from "../support/temp-project.js";

const FIX = { "src/cart.js": CART_FIX };
const SUBDIR = `${process.platform === "darwin" ? "osx" : "linux"}-${{ x64: "64", arm64: process.platform === "darwin" ? "arm64" : "aarch64" }[process.arch]}`;
const PLACEHOLDER = `/opt/${"placeholder_".repeat(20)}`;

/** A `nodejs` whose program starts this Node, through a path that the installer must fill in. */
function nodePackage(folder, version) {
  const index = { name: "nodejs", version, build: "0", build_number: 0, depends: [], subdir: SUBDIR };
  const files = {
    "bin/node": `#!/bin/sh\n. "${PLACEHOLDER}/bin/settings" && exec "${process.execPath}" "$@"\n`,
    "bin/settings": `export NODE_PACKAGE=${version}\n`,
    "info/index.json": JSON.stringify(index),
    "info/files": "bin/node\nbin/settings\n",
    "info/has_prefix": `${PLACEHOLDER} text bin/node\n`,
  };
  for (const name of ["bin", "info"]) mkdirSync(join(folder, version, name), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, version, path), text, { mode: 0o755 });
  const bytes = execFileSync("tar", ["-cjf", "-", ...Object.keys(files)], { cwd: join(folder, version) });
  const record = { ...index, size: bytes.length, sha256: createHash("sha256").update(bytes).digest("hex") };
  return { file: `nodejs-${version}-0.tar.bz2`, bytes, record };
}

/** A project that pins a Node that nobody has, and a user with an empty cache and a mirror. */
async function withMirror(context, files = { ".nvmrc": "v98\r\n" }) {
  needsProgram(context, "micromamba");
  needs(context, process.execPath.startsWith("/usr/"), "a Node under /usr, which the sandbox shows");
  const repo = tempRepo({
    ...CART,
    "test/node.test.js":
      'import { test } from "node:test";\ntest("on " + process.env.NODE_PACKAGE, () => { throw 1; });\n',
    ...files,
  });
  const packages = ["98.1.0", "98.2.0", "99.0.0"].map((version) => nodePackage(repo.scratch, version));
  const mirror = { requests: [], stalls: false };
  const server = createServer(({ url }, response) => {
    mirror.requests.push(url);
    const found = packages.find(({ file }) => url.endsWith(file));
    const listed = url.includes(SUBDIR) ? packages.map(({ file, record }) => [file, record]) : [];
    if (url.endsWith("/repodata.json")) response.end(JSON.stringify({ packages: Object.fromEntries(listed) }));
    else if (found && mirror.stalls) response.write(found.bytes.subarray(0, 100));
    else if (found || url.includes("micromamba")) response.end(found?.bytes ?? "not micromamba");
    else response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  context.onTestFinished(() => {
    server.closeAllConnections();
    server.close();
    return repo[Symbol.asyncDispose]();
  });
  const url = `http://127.0.0.1:${server.address().port}/mirror`;
  Object.assign(repo.env, {
    REPOPILOT_HOME: join(repo.scratch, "new home"),
    CONDARC: repo.save("condarc", `channel_alias: ${url}\n`),
  });
  const verify = async (...flags) => {
    repo.write(FIX);
    return (await repo.cli("verify", "--json", ...flags)).json();
  };
  return { repo, mirror, url, verify, cache: () => readdirSync(join(repo.env.REPOPILOT_HOME, "environments")) };
}

test("a version that is not installed comes from the user's mirror, once, and only if allowed", async (context) => {
  const { repo, mirror, verify } = await withMirror(context);
  expect((await repo.cli("doctor")).stdout).toContain("to be downloaded from conda-forge, for 98 (.nvmrc)");
  const { verdict, reasons } = await verify("--no-download");
  expect([verdict, reasons[0].code, mirror.requests]).toEqual(["INCONCLUSIVE", "no-toolchain", []]);
  expect(reasons[0].message).toMatch(/needs node 98 \(\.nvmrc\)\. This machine has \d.*--no-download/);

  const { tests, environment } = await verify();
  expect(tests.pre_existing).toEqual(["test/node.test.js::on 98.2.0"]);
  expect(environment.tools).toEqual([{ name: "node", version: "98.2.0", origin: "conda-forge" }]);
  mirror.requests.length = 0;
  expect((await verify("--no-download")).environment).toEqual(environment);
  expect(mirror.requests).toEqual([]);
});

test("a version that nobody has gives no verdict, and the hint's repopilot.yaml mends that", async (context) => {
  const { repo, verify } = await withMirror(context, { ".node-version": "97" });
  const [{ message, hint }] = (await verify()).reasons;
  expect(message).toContain("conda-forge has none that fits");
  repo.commit({ ...CART, "repopilot.yaml": hint.split("with: ")[1] });
  expect((await verify()).environment.tools).toMatchObject([{ origin: "machine" }]);
});

const workflow = (jobs) => ({ ".github/workflows/ci.yml": JSON.stringify({ jobs }) });
const job = (inputs, run = "npm test", matrix = {}) => ({ strategy: { matrix }, steps: [{ with: inputs }, { run }] });

test("where no manifest names a version, none older than the workflow's is used", async (context) => {
  const { repo, verify } = await withMirror(context, workflow({ test: job({ "node-version": "98.x" }) }));
  expect((await repo.cli("doctor")).stdout).toContain(">=98 (.github/workflows/ci.yml)");
  expect((await verify()).environment.tools).toEqual([{ name: "node", version: "98.2.0", origin: "conda-forge" }]);
});

test("a workflow's versions are those of its testing jobs' matrices", async () => {
  const matrix = { py: ["3.9", "pypy3.10"], include: [{ py: "3.12.1" }] };
  const jobs = {
    test: job({ "python-version": "$" + "{{ matrix.py }}", "java-version": 1.8, "node-version": 18 }, "tox", matrix),
    newest: job({ "node-version": "lts/*" }),
    publish: job({ "python-version": "3.13" }, "twine upload"),
  };
  expect(await workflowVersions(filesOf(workflow(jobs)))).toEqual({
    python: { series: ["3.12", "3.9"], source: ".github/workflows/ci.yml" },
    java: { series: ["8"], source: ".github/workflows/ci.yml" },
  });
});

test("a misspelt tool under toolchains is named", async () => {
  await using repo = tempRepo({ ...CART, "repopilot.yaml": 'toolchains: { Node: ">=18", pyhton: "3" }' });
  expect((await repo.verify(FIX)).reasons[0].message).toMatch(/toolchains\.pyhton.* is none of python, /);
});

test("kill -9 during a download leaves no process, and the next run starts afresh", async (context) => {
  const { repo, mirror, url, verify, cache } = await withMirror(context);
  const downloaders = () =>
    String(execFileSync("ps", ["-Aww", "-o", "args="]))
      .split("\n")
      .filter((line) => line.includes(url));
  mirror.stalls = true;
  repo.write(FIX);
  const { child, done } = repo.start(["verify"]);
  await expect.poll(() => mirror.requests.some((each) => each.endsWith(".tar.bz2"))).toBe(true);
  expect(downloaders()).not.toEqual([]);
  child.kill("SIGKILL");
  await done;
  await expect.poll(downloaders, { timeout: 20_000 }).toEqual([]);
  expect((await verify("--no-download")).verdict).toBe("INCONCLUSIVE");
  mirror.stalls = false;
  expect((await verify()).tests.fixed).toHaveLength(1);
  expect(cache().filter((name) => /^\d+-/.test(name))).toEqual([]);
});

test("a micromamba that is not the published one is not run", async (context) => {
  needs(context, process.platform === "linux", "Linux");
  const { repo, mirror } = await withMirror(context);
  const downloads = {
    cacheFolder: join(repo.scratch, "cache"),
    policy: "allowed",
    progress() {},
    signal: new AbortController().signal,
  };
  const host = { env: { CONDARC: repo.env.CONDARC, PATH: repo.scratch, HOME: repo.scratch }, folder: "/", downloads };
  await expect(provideTool(host, PYTHON, [{ range: "3.99", source: "" }])).rejects.toThrow("published checksum");
  expect(mirror.requests).toEqual([expect.stringMatching(/^\/mirror\/conda-forge\/linux-.*\/micromamba-/)]);
});

test("a dependency's engines choose a later Node, or are named in a warning", async (context) => {
  const { TEST_NODE_24 } = process.env;
  needs(context, TEST_NODE_24, "Node 24");
  const engines = { node: "24" };
  await using repo = tempRepo({
    ...CART,
    "package.json": packageJson("node --test", { type: "module", dependencies: { modern: "file:modern" } }),
    "modern/package.json": JSON.stringify({ name: "modern", version: "1.0.0", engines }),
    ".npmrc": "install-links=true\n",
  });
  mkdirSync(join(repo.scratch, "nvm/versions/node"), { recursive: true });
  symlinkSync(join(TEST_NODE_24, "../.."), join(repo.scratch, "nvm/versions/node/v24"));
  Object.assign(repo.env, {
    NVM_DIR: join(repo.scratch, "nvm"),
    PATH: `${join(process.env.TEST_NODE_22, "..")}:${repo.env.PATH}`,
  });
  const verify = () => repo.verify(FIX, { proof: { no_download: true } });
  expect(await verify()).toMatchObject({
    warnings: [],
    environment: { tools: [{ version: expect.stringMatching(/^24/) }] },
  });
  repo.commit({ ".nvmrc": "22" });
  const { warnings, assurance } = await verify();
  expect([warnings[0].message, assurance]).toEqual([
    expect.stringMatching(/node 22.*modern \(24\)/),
    "ASSURANCE_PARTIAL",
  ]);
});

test("uv's own Pythons are found", async () => {
  await using repo = tempRepo({
    "uv/python/cpython-3.98.1-linux/bin/python3": "#!/bin/sh\nprintf '/uv\\n/uv/bin/python3\\n3.98.1'\n",
  });
  const program = join(repo.root, "uv/python/cpython-3.98.1-linux/bin/python3");
  chmodSync(program, 0o755);
  const host = { env: { ...process.env, XDG_DATA_HOME: repo.root }, folder: "/" };
  expect((await provideTool(host, PYTHON, [{ range: ">=3.98", source: "" }])).label).toBe("python 3.98.1");
});

test.each([
  [nodeRequirements, { ".nvmrc": "# ours\nlts/Iron\n" }, ["20"]],
  [nodeRequirements, { ".nvmrc": "lts/*", "package.json": '{"engines":{"node":"any"}}' }, []],
  [nodeRequirements, { ".tool-versions": "ruby 3\nnodejs 22.1.0 # ours\n" }, ["22", "22.1.0?"]],
  [nodeRequirements, { ".nvmrc": "16", "package.json": '{"engines":{"node":">=18"}}' }, [">=18"]],
  [nodeRequirements, { "../.nvmrc": "18", "../../.nvmrc": "16" }, ["18"]],
  [pythonRequirements, { "mise.toml": '[tools]\npython = { version = "3.10" }\n' }, ["3.10"]],
  [
    pythonRequirements,
    { ".python-version": "my-venv", "setup.py": "setup(python_requires='>=3.6, <3.9')" },
    [">=3.6 <3.9"],
  ],
])("what a project asks for: %o in %j", async (read, texts, ranges) => {
  expect((await read(filesOf(texts))).map(({ range, preferred }) => range + (preferred ? "?" : ""))).toEqual(ranges);
});

test.each([
  ["2018-03-01", "", "3.7"],
  ["2015-03-01", "", "3.7"],
  ["2022-09-01", "", "3.10"],
  ["2022-09-01", "<3.9", "3.8"],
  ["2021-01-01", ">=3.10", "3.10"],
])("the Python of %s that meets %j is %s", (date, range, series) => {
  expect(ofItsTime(PYTHON, date, [{ range }])).toMatchObject([{ range: series }]);
});

test.each([
  [{ channels: ["defaults", "https://m.example/cf/conda-forge/"] }, "https://m.example/cf/conda-forge"],
  [{ custom_channels: { "conda-forge": "https://m.example/cloud/" } }, "https://m.example/cloud/conda-forge"],
  [
    { mirrored_channels: { "conda-forge": ["https://m.example/a"] }, channel_alias: "https://b.example" },
    "https://m.example/a",
  ],
  [{ channels: ["conda-forge"] }, undefined],
])("the mirror in %j", (settings, url) => expect(mirrorIn(settings)).toBe(url));

const version = fc.tuple(fc.nat(4), fc.nat(3), fc.nat(2)).map((parts) => parts.join("."));
const range = fc.tuple(fc.constantFrom("", ">=", "<", "^"), fc.nat(4)).map((parts) => parts.join(""));

test("what is installed meets every requirement, and nothing is refused that would", () => {
  const requirements = fc.array(fc.record({ range, preferred: fc.boolean() }), { maxLength: 3 });
  const property = fc.property(fc.array(version), requirements, (offered, asked) => {
    const fitting = offered.filter((each) =>
      meets(
        each,
        asked.filter(({ preferred }) => !preferred),
      ),
    );
    expect(fitting.length > 0 ? fitting : [undefined]).toContain(versionToInstall(offered, asked, ["2"]));
  });
  fc.assert(property, { seed: 1 });
});

test("no dependency takes a project back to an earlier toolchain", () => {
  const chosen = [{ name: "node", version: "20.1.0", requirements: [] }];
  const upgrades = (...ranges) =>
    upgradesFor(
      chosen,
      ranges.map((range) => ({ tool: "node", range })),
    ).map(({ range }) => range);
  expect([upgrades("^14 || ^16", ">=18"), upgrades("^14", ">=22", "^20 || ^22")]).toEqual([[], [">=22", "^20 || ^22"]]);
});
