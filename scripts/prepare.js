// npm runs this when it packs the package or installs it from git. What it makes is all that a user needs.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

// A fresh clone has no build tools, and neither has the clone of a global install, whose settings this overrides.
if (!existsSync(join(root, "node_modules/esbuild"))) {
  const own = ["--global=false", "--location=project", "--dry-run=false", "--prefix", root];
  const args = [process.env.npm_execpath, "ci", ...own, "--include=dev", "--ignore-scripts", "--loglevel=error"];
  execFileSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });
}
await import("./build.js");
await import("./declarations.js");
