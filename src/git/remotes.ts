// The user's remotes, and fetching commits from them into the throwaway repository.
import type { Checkout } from "./checkout.js";
import { git, gitText } from "./git.js";
import { fetchObjects, settingsOf } from "./transport.js";
import type { Trees } from "./trees.js";

/** In a fork, `upstream` is where the issues and pull requests are. */
const PREFERRED = ["remote.origin.url", "remote.upstream.url"];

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

/** The refs of a shallow or partial clone promise objects that it lacks. */
async function isIncomplete(checkout: Checkout): Promise<boolean> {
  return (
    (await settingsOf(checkout)).some(([key]) => /^remote\..+\.promisor$|^extensions\.partialclone$/.test(key)) ||
    (await gitText(["rev-parse", "--is-shallow-repository"], { cwd: checkout.root })) === "true"
  );
}

/** Fetches commits with their whole history. */
export async function fetchCommits(trees: Trees, url: string, commits: string[], signal: AbortSignal): Promise<void> {
  const { checkout, gitFolder } = trees;
  await fetchObjects(checkout, url, commits, { gitFolder, hidesRefs: await isIncomplete(checkout), signal });
}

/**
 * A pack of a commit, its files and its history, less what the checkout already has. Undefined if it has them all.
 * For an incomplete clone, which could lack the whole history, that is left out.
 */
export async function packMissing(trees: Trees, commit: string): Promise<Buffer | undefined> {
  const lists = [await trees.git(["rev-list", "--objects", "--no-walk", commit])];
  if (!(await isIncomplete(trees.checkout))) {
    const inCheckout = { cwd: trees.checkout.root, env: { GIT_OBJECT_DIRECTORY: trees.objects } };
    lists.push(await git(["rev-list", "--objects", commit, "--not", "--all"], inCheckout));
  }
  const input = Buffer.concat(lists);
  const pack = await trees.git(["pack-objects", "--quiet", "--local", "--stdout"], { input });
  const objectCount = pack.readUInt32BE(8);
  return objectCount > 0 ? pack : undefined;
}
