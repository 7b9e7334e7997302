// The clones that the server keeps. Nothing else writes to them.
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode, UserError } from "../core/errors.js";
import { redact } from "../core/secrets.js";
import { lastLines } from "../core/text.js";
import type { CloneUrl } from "./clone-url.js";
import { GitError, git } from "./git.js";
import { temporaryFolder } from "./temporary.js";

const LIMIT_MINUTES = 10;

/** A redirect, a submodule or a large-file server could each lead to a host that is not allowed. */
const SETTINGS = ["-c", "http.followRedirects=false", "-c", "submodule.recurse=false"];
const ENV = { GIT_LFS_SKIP_SMUDGE: "1" };

async function contact({ url }: CloneUrl, args: string[], cwd: string, stop: AbortSignal): Promise<void> {
  const timeout = AbortSignal.timeout(LIMIT_MINUTES * 60_000);
  await git([...SETTINGS, ...args], { cwd, env: ENV, signal: AbortSignal.any([stop, timeout]) }).catch((error) => {
    if (!(error instanceof GitError || timeout.aborted)) throw error;
    const cause = timeout.aborted ? `It took more than ${LIMIT_MINUTES} minutes.` : redact(lastLines(error.stderr, 5));
    const hint =
      "Check the URL: redirects are not followed. A private repository needs a credential helper or ssh key.";
    throw new UserError("clone-failed", `${url} cannot be fetched. ${cause}`, hint);
  });
}

/** The folder appears whole or not at all. If it is there already, it is left as it is. */
export async function clone(source: CloneUrl, folder: string, temporaryRoot: string, stop: AbortSignal): Promise<void> {
  await using scratch = await temporaryFolder(temporaryRoot);
  await contact(source, ["clone", "--quiet", "--origin=origin", "--", source.url, "clone"], scratch.path, stop);
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  await rename(join(scratch.path, "clone"), folder).catch((error) => {
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  });
}

/** Moves the clone to the remote's default branch as it is now. */
export async function updateClone(source: CloneUrl, folder: string, stop: AbortSignal): Promise<void> {
  await contact(source, ["fetch", "--quiet", "--no-auto-gc", "--", source.url, "HEAD"], folder, stop);
  await git([...SETTINGS, "reset", "--quiet", "--keep", "FETCH_HEAD"], { cwd: folder, env: ENV });
}
