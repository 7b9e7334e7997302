import { execFileSync, spawn } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import { packagePath } from "../../../src/core/package.js";
import { removeFolder } from "../../../src/git/temporary.js";
import { DEFAULT_LIMITS } from "../../../src/sandbox/sandbox.js";

export const IS_ROOT = process.getuid() === 0;
export const NOBODY = 65534;
export const AS_NOBODY = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
export const IMAGE = "repopilot-test";
export const DECOY = "decoy-5f1c9e";

/** The command lines of the machine's processes. */
export const processList = () => execFileSync("ps", ["-A", "-ww", "-o", "args="], { maxBuffer: 2 ** 28 }).toString();

/** A folder that every user can reach, with Node and the driver in it: the checkout may lie in a private home. */
export function openSharedFolder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "repopilot-shared-")));
  chmodSync(path, 0o755);
  const driver = join(path, "dist/core/driver.mjs");
  buildSync({
    entryPoints: [packagePath("test/sandbox/support/driver.js")],
    outfile: driver,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  });
  cpSync(packagePath("assets"), join(path, "assets"), { recursive: true });
  let prefix = dirname(dirname(realpathSync(process.execPath)));
  if (IS_ROOT && !prefix.startsWith("/usr")) {
    mkdirSync(join(path, "node"));
    execFileSync("sh", ["-c", 'cp -al "$0"/bin "$0"/lib "$1" || cp -a "$0"/bin "$0"/lib "$1"', prefix, `${path}/node`]);
    prefix = join(path, "node");
  }

  return {
    path,
    nodePrefix: prefix,
    /** A new folder with these files, which belong to `owner`. */
    folder(files = {}, owner = undefined) {
      const folder = mkdtempSync(join(path, "folder-"));
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), content, { mode: 0o755 });
      }
      if (owner !== undefined) execFileSync("chown", ["-R", `${owner}:${owner}`, folder]);
      return folder;
    },
    /** `setting` says which sandbox, through which `launcher`, and with which variables. */
    drive({ name, mac, launcher = [], env = {} }, { onReady, whenReady, limits, ...given }) {
      const toolchain = { paths: [prefix], bin: [join(prefix, "bin")], image: IMAGE };
      const command = { cwd: "/tmp", env: {}, toolchain, mounts: [], network: false, ...given };
      command.limits = { ...DEFAULT_LIMITS, seconds: 120, ...limits };
      // A copied Node still looks for OpenSSL's settings where it was installed.
      const variables = Object.entries({ PATH: "/usr/bin:/bin", HOME: path, OPENSSL_CONF: devNull, DECOY, ...env });
      const argv = [...launcher, "env", ...variables.map((pair) => pair.join("=")), join(prefix, "bin/node"), driver];
      const child = spawn(argv[0], argv.slice(1), {
        cwd: "/",
        stdio: ["pipe", "pipe", "inherit"],
        env: { PATH: process.env.PATH },
      });
      child.stdin.end(JSON.stringify({ name, mac, command, onReady: whenReady ? "report" : onReady }));
      let said = "";
      child.stdout.on("data", (chunk) => {
        said += chunk;
        if (said === "ready\n") whenReady();
      });
      return new Promise((resolve) =>
        child.on("close", () => resolve(JSON.parse(said.replace(/^ready\n/, "") || "{}"))),
      );
    },
    close: () => removeFolder(path),
  };
}
