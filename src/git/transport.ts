// Fetching with the user's own credentials, into a repository of ours.
import { devNull } from "node:os";
import { UserError } from "../core/errors.js";
import { redact } from "../core/secrets.js";
import { lastLines } from "../core/text.js";
import type { Checkout } from "./checkout.js";
import { fields, GitError, git } from "./git.js";

type Setting = readonly [key: string, value: string];

/** How to reach a remote. No other setting is carried over, so no hook runs. */
const TRANSPORT = /^(credential|http|url|ssh|protocol)\.|^core\.(sshcommand|askpass|gitproxy)$/;

export async function settingsOf({ root }: Checkout): Promise<Setting[]> {
  return fields(await git(["config", "--list", "-z"], { cwd: root })).map((entry) => {
    const [key = "", ...value] = entry.split("\n");
    return [key, value.length > 0 ? value.join("\n") : "true"];
  });
}

export interface Destination {
  gitFolder: string;
  /** In place of the repository's own folder of objects. */
  objects?: string;
  /** True keeps the remote from being told of the checkout's refs. */
  hidesRefs?: boolean;
  signal?: AbortSignal;
}

/** Nothing is written to the checkout's `.git`. */
export async function fetchObjects(checkout: Checkout, url: string, oids: string[], to: Destination): Promise<void> {
  const settings = (await settingsOf(checkout)).filter(([key]) => TRANSPORT.test(key));
  if (to.hidesRefs) settings.push(["core.alternateRefsCommand", "true"]);
  const env = {
    GIT_DIR: to.gitFolder,
    GIT_OBJECT_DIRECTORY: to.objects,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_PARAMETERS: undefined,
    // Not as arguments, which other users can read: a setting may hold a credential.
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(settings.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(settings.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
  };
  const args = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--stdin", "--", url];
  await git(args, { cwd: checkout.root, env, input: `${oids.join("\n")}\n`, signal: to.signal }).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    const message = redact(
      `git could not fetch from ${url.replace(/\/\/[^/]*@/, "//")}: ${lastLines(error.stderr, 5)}`,
    );
    throw new UserError("fetch-failed", message, "Check that `git fetch` works here without asking for a password.");
  });
}
