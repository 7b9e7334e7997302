// Takes a fresh clone to a working build. Imports nothing that needs installing, and keeps stdout for the command.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";

export const root = join(import.meta.dirname, "..");

const BUBBLEWRAP_INSTALLERS = {
  "apt-get": "apt-get update -qq && apt-get install -y bubblewrap",
  dnf: "dnf install -y bubblewrap",
  pacman: "pacman -S --noconfirm bubblewrap",
  zypper: "zypper install -y bubblewrap",
  apk: "apk add bubblewrap util-linux",
};

const has = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(program, ...args) {
  const { status } = spawnSync(program, args, { cwd: root, stdio: ["inherit", 2, 2] });
  if (status !== 0) process.exit(70);
}

function newestIn(folder) {
  if (!existsSync(join(root, folder))) return 0;
  return Math.max(...readdirSync(join(root, folder), { recursive: true }).map((path) => modified(join(folder, path))));
}

async function agrees(question) {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `);
  terminal.close();
  return /^y/i.test(answer);
}

async function getBubblewrap() {
  if (process.platform !== "linux" || has("bwrap")) return;
  const install = Object.entries(BUBBLEWRAP_INSTALLERS).find(([manager]) => has(manager))?.[1];
  if (!install) return console.error("The sandbox needs bubblewrap. Install it with your package manager.");
  if (process.getuid() === 0) return run("sh", "-c", install);
  const line = `sudo sh -c '${install}'`;
  if (process.stdin.isTTY && (await agrees(`The sandbox needs bubblewrap. Run ${line}?`))) {
    return run("sudo", "sh", "-c", install);
  }
  console.error(`The sandbox needs bubblewrap. Run: ${line}`);
}

export async function bootstrap() {
  if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
    run("npm", "ci", "--include=dev", "--ignore-scripts", "--loglevel=error");
  }
  if (modified("dist") < Math.max(...["src", "web", "scripts"].map(newestIn), modified("package-lock.json"))) {
    run(process.execPath, "scripts/build.js");
  }
  await getBubblewrap();
}
