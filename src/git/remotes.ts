// Fetching with the user's own remotes and credentials, into the throwaway repository.
import { devNull } from "node:os";
import { join } from "node:path";
import { UserError } from "../core/errors.js";
import { redact } from "../core/secrets.js";
import { lastLines } from "../core/text.js";
import type { Checkout } from "./checkout.js";
import { fields, GitError, git, gitText } from "./git.js";
import type { Trees } from "./trees.js";

type Setting = readonly [key: string, value: string];

/** How to reach a remote. No other setting is carried over, so no hook runs. */
const TRANSPORT = /^(credential|http|url|ssh|protocol)\.|^core\.(sshcommand|askpass|gitproxy)$/;
/** In a fork, `upstream` is where the issues and pull requests are. */
const PREFERRED = ["remote.origin.url", "remote.upstream.url"];

async function settingsOf({ root }: Checkout): Promise<Setting[]> {
  return fields(await git(["config", "--list", "-z"], { cwd: root })).map((entry) => {
    const [key = "", ...value] = entry.split("\n");
    return [key, value.length > 0 ? value.join("\n") : "true"];
  });
}

/** The likeliest first; each as it is written, and as `insteadOf` expands it. */
export async function remoteUrls(checkout: Checkout): Promise<{ written: string; expanded: string }[]> {
  const remotes = (await settingsOf(checkout)).filter(([key]) => /^remote\..+\.url$/.test(key));
  remotes.sort(([a], [b]) => PREFERRED.indexOf(b) - PREFERRED.indexOf(a));
  return Promise.all(
    remotes.map(async ([, written]) => ({
      written,
      expanded: await gitText(["ls-remote", "--get-url", "--", written], { cwd: checkout.root }),
    })),
  );
}

/** Fetches commits with their whole history. Nothing is written to the checkout's `.git`. */
export async function fetchCommits(trees: Trees, url: string, commits: string[], signal: AbortSignal): Promise<void> {
  const cwd = trees.checkout.root;
  const all = await settingsOf(trees.checkout);
  const settings = all.filter(([key]) => TRANSPORT.test(key));
  const isPartial = all.some(([key]) => /^remote\..+\.promisor$|^extensions\.partialclone$/.test(key));
  // Such a clone's refs promise objects that it lacks, so the remote must not be told of them.
  if (isPartial || (await gitText(["rev-parse", "--is-shallow-repository"], { cwd })) === "true") {
    settings.push(["core.alternateRefsCommand", "true"]);
  }
  const env = {
    GIT_DIR: join(trees.folder, "git"),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_PARAMETERS: undefined,
    // Not as arguments, which other users can read: a setting may hold a credential.
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(settings.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(settings.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
  };
  const args = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--", url, ...commits];
  await git(args, { cwd, env, signal }).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    const message = redact(
      `git could not fetch from ${url.replace(/\/\/[^/]*@/, "//")}: ${lastLines(error.stderr, 5)}`,
    );
    throw new UserError("fetch-failed", message, "Check that `git fetch` works here without asking for a password.");
  });
}

/** A pack of a commit and its files, less what the checkout already has. Undefined if it has them all. */
export async function packMissing(trees: Trees, commit: string): Promise<Buffer | undefined> {
  const input = await trees.git(["rev-list", "--objects", "--no-walk", commit]);
  const pack = await trees.git(["pack-objects", "--quiet", "--local", "--stdout"], { input });
  const objectCount = pack.readUInt32BE(8);
  return objectCount > 0 ? pack : undefined;
}
