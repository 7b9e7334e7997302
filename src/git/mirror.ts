// A worker's own stand-in for a checkout: the commits that were packed for it, and no files.
import { existsSync } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../core/errors.js";
import { hashJson } from "../core/hash.js";
import { leavesRoot } from "../core/paths.js";
import { firstLine } from "../core/text.js";
import { openCheckout } from "./checkout.js";
import { GitError, git, ifRefused } from "./git.js";
import { readHistory } from "./history.js";
import type { PackedCommit } from "./packed-commit.js";

const FETCH_TIMEOUT_MS = 15 * 60_000;

/** Written last, so it vouches for a whole delivery. */
const receipt = ({ commit }: PackedCommit) => `refs/repopilot/${commit}`;

/** Checkouts of one remote share a mirror. `repository` tells apart those that have none. */
export function mirrorName(repository: string, packedCommits: readonly PackedCommit[]): string {
  return hashJson(
    packedCommits.map(({ path, object_format, remote, history }) => [
      path,
      object_format,
      remote?.url ?? [repository, history?.shallow],
    ]),
  ).slice(0, 24);
}

export async function hasPackedCommit(mirror: string, packed: PackedCommit): Promise<boolean> {
  const cwd = join(mirror, packed.path);
  if (!existsSync(join(cwd, ".git"))) return false;
  const found = await git(["--git-dir=.git", "show-ref", "--verify", receipt(packed)], { cwd }).catch(ifRefused);
  return found !== undefined && (await tagUpdates(cwd, packed)).length === 0;
}

/** The lines for `git update-ref --stdin` that give the commit's history the checkout's tags, and no others. */
async function tagUpdates(cwd: string, { commit, history }: PackedCommit): Promise<string[]> {
  const checkout = await openCheckout(cwd);
  const [now, wanted] = [
    (await readHistory({ checkout, objects: checkout.objects }, commit)).tags,
    history?.tags ?? [],
  ];
  const [had, kept] = [new Map(now.map(({ ref, oid }) => [ref, oid])), new Set(wanted.map(({ ref }) => ref))];
  return [
    ...now.filter(({ ref }) => !kept.has(ref)).map(({ ref }) => `delete ${ref}\n`),
    ...wanted.filter(({ ref, oid }) => had.get(ref) !== oid).map(({ ref, oid }) => `update ${ref} ${oid}\n`),
  ];
}

async function fetchCommits(
  cwd: string,
  { url, commits }: NonNullable<PackedCommit["remote"]>,
  interrupt: AbortSignal,
) {
  const timeout = AbortSignal.timeout(FETCH_TIMEOUT_MS);
  const flags = ["--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules"];
  const options = {
    cwd,
    signal: AbortSignal.any([interrupt, timeout]),
    env: { GIT_ALLOW_PROTOCOL: "https:http:ssh:git" },
  };
  await git(["fetch", ...flags, "--", url, ...commits], options).catch((error) => {
    if (!(error instanceof GitError || timeout.aborted)) throw error;
    throw new UserError(
      "remote-unreadable",
      `${url} could not be fetched: ${error instanceof GitError ? firstLine(error.stderr) : "it took too long."}`,
      "Let the workers read it, or run `repopilot resume` on the machine with the checkout, which sends the code through the store.",
    );
  });
}

/** Can be cut off and run again. The caller keeps other writers out of the mirror. */
export async function unpackCommit(
  mirror: string,
  packed: PackedCommit,
  pack: Buffer | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { path, commit, object_format, remote } = packed;
  const { tags = [], shallow = [commit] } = packed.history ?? {};
  const oids = [commit, ...(remote?.commits ?? []), ...shallow, ...tags.map(({ oid }) => oid)];
  const isWellFormed =
    oids.every((oid) => /^[0-9a-f]+$/.test(oid)) && tags.every(({ ref }) => /^refs\/tags\/[^ \n]+$/.test(ref));
  if (leavesRoot(path) || !isWellFormed) {
    throw new UserError("record-changed", "The record of the run's code is malformed.", "Start a new run.");
  }
  const cwd = join(mirror, path);
  await mkdir(cwd, { recursive: true, mode: 0o700 });
  await git(["init", "--quiet", "--template=", `--object-format=${object_format}`], { cwd });
  if (remote) await fetchCommits(cwd, remote, signal);
  if (pack) await git(["index-pack", "--stdin"], { cwd, input: pack, signal });
  if (!remote && shallow.length > 0) await appendFile(join(cwd, ".git/shallow"), `${shallow.join("\n")}\n`);
  await git(["update-ref", "--stdin"], { cwd, input: (await tagUpdates(cwd, packed)).join("") });
  await git(["update-ref", receipt(packed), commit], { cwd });
}
