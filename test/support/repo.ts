import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { openApp } from "../../src/app/app.js";
import { verify } from "../../src/app/proofs/verify.js";
import { sha256 } from "../../src/core/hash.js";
import { packagePath } from "../../src/core/package.js";
import { removeFolder } from "../../src/git/temporary.js";

export const BIN = packagePath("bin/repopilot.js");

/** Installed dependencies are shared by all tests, since installing them is the slow part. */
const ENVIRONMENTS = join(tmpdir(), `repopilot-test-environments-${process.getuid()}-${sha256(BIN).slice(0, 8)}`);

/** Starts the built command. `done` gives its exit code, its output, and that output as JSON. */
export function startCli(args, { cwd, env, input }) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env });
  const [out, err] = [[], []];
  child.stdout.on("data", (chunk) => out.push(chunk));
  child.stderr.on("data", (chunk) => err.push(chunk));
  child.stdin.on("error", () => {}).end(input);
  const done = new Promise((resolve) => {
    child.on("close", (exitCode) => {
      const [stdout, stderr] = [Buffer.concat(out).toString(), Buffer.concat(err).toString()];
      resolve({ exitCode, stdout, stderr, json: () => JSON.parse(stdout) });
    });
  });
  return { child, done };
}

/** A committed repository with its own REPOPILOT_HOME. A file is text, bytes, `{ link }`, or null to delete it. */
export function tempRepo(files) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "repopilot-test-")));
  const [root, home] = [join(scratch, "repo"), join(scratch, "home")];
  for (const folder of [root, home, ENVIRONMENTS]) mkdirSync(folder, { recursive: true });
  symlinkSync(ENVIRONMENTS, join(home, "environments"));
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const gitBytes = (...args) =>
    execFileSync("git", [...author, ...args], { cwd: root, stdio: "pipe", maxBuffer: 2 ** 28 });

  const repo = {
    root,
    home,
    /** For files outside the checkout. */
    scratch,
    /** What the command runs with. A test may add to it. */
    env: { ...process.env, REPOPILOT_HOME: home },
    git: (...args) =>
      gitBytes(...args)
        .toString()
        .trimEnd(),
    read: (path) => readFileSync(join(root, path), "utf8"),
    write(changes) {
      for (const [name, content] of Object.entries(changes)) {
        const path = join(root, name);
        rmSync(path, { force: true, recursive: true });
        if (content === null) continue;
        mkdirSync(dirname(path), { recursive: true });
        if (typeof content.link === "string") symlinkSync(content.link, path);
        else writeFileSync(path, content);
      }
    },
    commit(changes, message = "Change") {
      repo.write(changes);
      repo.git("add", "--all");
      repo.git("commit", "--quiet", "--allow-empty", "-m", message);
      return repo.git("rev-parse", "HEAD");
    },
    /** The diff of these changes. The checkout is left as it was committed. */
    patch(changes) {
      repo.write(changes);
      repo.git("add", "--all", "--force");
      const diff = gitBytes("diff", "--cached", "--binary", "-M");
      repo.git("reset", "--quiet", "--hard");
      return diff;
    },
    /** Saves a file outside the checkout, and returns its path. */
    save(name, content) {
      writeFileSync(join(scratch, name), content);
      return join(scratch, name);
    },
    /** The flags for a `do` whose agent proposes these files. */
    replay(changes) {
      const tracked = repo.git("ls-files", "-z").split("\0");
      const hashOf = (path) => (tracked.includes(path) ? sha256(readFileSync(join(root, path))) : null);
      const edits = Object.entries(changes).map(([path, after]) => ({ path, before_sha256: hashOf(path), after }));
      return [
        "--agent",
        "replay",
        "--replay",
        repo.save("replay.json", JSON.stringify({ schema: "repo-ai.replay/1", edits })),
      ];
    },
    start: (args, input) => startCli(args, { cwd: root, env: repo.env, input }),
    cli: (...args) => repo.start(args).done,
    /** The use cases' context, in this process: several times quicker than the command. */
    app: () => openApp({ folder: root, env: repo.env }),
    /** The verdict on these changes, in this process. */
    async verify(changes, request = {}) {
      await using app = await repo.app();
      return (await verify(app, { patch: repo.patch(changes), ...request })).attempt;
    },
    [Symbol.asyncDispose]: () => removeFolder(scratch),
  };
  repo.git("init", "--quiet", "--initial-branch=main");
  repo.commit(files, "Base");
  return repo;
}
