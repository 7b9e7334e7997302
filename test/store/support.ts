import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { packagePath } from "../../src/core/package.js";
import { NO_GRANTS } from "../../src/core/run.js";
import { Store } from "../../src/store/store.js";
import { freshDatabase } from "../support/databases.js";

export const SPEC = { kind: "do", task: "Round", repository: "/cart", base: { commit: "c0ffee" }, grants: NO_GRANTS };

export const attemptOf = (number, more = {}) => ({
  number,
  patch_sha256: `patch ${number}`,
  changed_files: [],
  ...more,
});

export const change = (changes = {}, more = {}) => ({ changes, event: { type: "changed", data: {} }, ...more });

/** A new store that is closed when the test ends. */
export async function freshStore(context, engine, options) {
  const location = await freshDatabase(context, engine);
  const store = await Store.open(location, options);
  context.onTestFinished(() => store[Symbol.asyncDispose]());
  return { store, location };
}

/** Runs `body` in a process of its own, with `Store` (as built), `location` and `SPEC` in scope. */
export function startProcess(context, location, body) {
  const script = `import { Store } from ${JSON.stringify(packagePath("dist/store/store.js"))};
    const [location, SPEC] = ${JSON.stringify([location, SPEC])};
    ${body}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: ["pipe", "pipe", "inherit"] });
  context.onTestFinished(() => void child.kill("SIGKILL"));
  const lines = [];
  createInterface(child.stdout).on("line", (line) => lines.push(line));
  return { child, lines, exitCode: once(child, "close").then(([code]) => code) };
}
