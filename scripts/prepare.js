// npm runs this when it packs the package or installs it from git. What it makes is all that a user needs.
import { execFileSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const { npm_execpath, npm_config_global_prefix = "", INIT_CWD = "/" } = process.env;
const isTemporaryClone = /\/git-clone\w+$/.test(root);

// For a global install from git, npm links the package to its temporary clone, deletes the clone and reports success.
const installed = join(npm_config_global_prefix, "lib/node_modules/repopilot");
if (isTemporaryClone && existsSync(installed) && realpathSync(installed) === root) {
  console.error('npm cannot do this in one step. Run: npm install --global "./$(npm pack --silent git+URL)"');
  process.exit(1);
}

// For a git URL npm calls this twice: from an install of its own inside the clone, and again just before it packs.
if (!(isTemporaryClone && realpathSync(INIT_CWD) === root)) {
  if (!existsSync(join(root, "node_modules/esbuild"))) {
    const here = ["--global=false", "--location=project", "--dry-run=false", "--prefix", root];
    const args = [npm_execpath, "ci", ...here, "--include=dev", "--ignore-scripts", "--loglevel=error"];
    execFileSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });
  }
  await import("./build.js");
  await import("./declarations.js");
}
