// npm runs this when it packs the package or installs it from git. What it makes is all that a user needs.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const { npm_execpath, npm_config_global_prefix = "", INIT_CWD = "/" } = process.env;
const isTemporaryClone = /\/git-clone\w+$/.test(root);

/**
 * npm's install inside the clone inherits --global, and so replaces the package's folder with a link to the clone, which
 * is about to be deleted. The folder is still empty then: `bundleDependencies` makes npm unpack us before any dependency.
 */
function undoGlobalLink() {
  const installed = join(npm_config_global_prefix, "lib/node_modules/repopilot");
  if (!existsSync(installed) || realpathSync(installed) !== root) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

// For a git URL npm calls this twice: from an install of its own inside the clone, and again just before it packs.
if (!(isTemporaryClone && realpathSync(INIT_CWD) === root)) {
  if (isTemporaryClone) undoGlobalLink();
  if (!existsSync(join(root, "node_modules/esbuild"))) {
    const here = ["--global=false", "--location=project", "--dry-run=false", "--prefix", root];
    const args = [npm_execpath, "ci", ...here, "--include=dev", "--ignore-scripts", "--loglevel=error"];
    execFileSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });
  }
  await import("./build.js");
  await import("./declarations.js");
}
