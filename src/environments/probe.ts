import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf, UserError } from "../core/errors.js";
import { firstLine } from "../core/text.js";
import type { Host } from "./package-manager.js";

/** Asks the user's own toolchain about itself. This runs outside the sandbox, so it must load nothing of the project. */
export async function probe(host: Host, program: string, ...args: string[]): Promise<string[]> {
  try {
    const { stdout } = await promisify(execFile)(program, args, { cwd: host.folder, env: host.env, timeout: 30_000 });
    return stdout.trim().split("\n");
  } catch (error) {
    const hint = `Install ${program} and put it on PATH.`;
    throw new UserError("no-toolchain", `The project needs ${program}: ${firstLine(messageOf(error))}`, hint);
  }
}
