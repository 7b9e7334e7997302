// How a commit gets to a machine that lacks the checkout: from a remote as far as it was pushed, and the rest as a pack.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { UserError } from "../core/errors.js";
import { hashJson } from "../core/hash.js";
import { openCheckout } from "./checkout.js";
import { fields, type GitOptions, git, gitText, ifRefused } from "./git.js";
import { type History, inSource, objectsOf, readHistory, type Source, type Tag } from "./history.js";
import { MODE } from "./trees.js";

const MAX_PACK_MIB = 200;
/** `scheme://host/…` or `user@host:path`. A path, or a helper such as `ext::`, means nothing on another machine. */
const NETWORK_URL = /^(?:(?:https?|ssh|git):\/\/|(?:[\w.-]+@)?\w[\w.-]+:(?!\/\/|:))/;

/** One repository: the checkout itself, or a submodule of it. */
export interface PackedCommit {
  /** From the checkout's root, which is "". */
  path: string;
  commit: string;
  object_format: string;
  /** Where the commit, or the ancestors that it was made on, can be fetched. */
  remote?: { url: string; commits: string[] };
  /** Names the stored pack of what no remote has. With no remote, it holds earlier commits without their files. */
  pack_sha256?: string;
  /** Only for the checkout itself, and not from earlier versions. The pack holds the annotated tags. */
  history?: Omit<History, "commit">;
}

export function isNetworkUrl(url: string): boolean {
  return NETWORK_URL.test(url);
}

/** A worker uses its own credentials. Over HTTP a token may be the user's name, or in the query. */
export function withoutCredentials(url: string): string {
  return /^https?:/.test(url)
    ? url.replace(/(?<=:\/\/)[^/]*@|\?.*/g, "")
    : url.replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@");
}

/** Goes by what the checkout last saw of its remotes, so it needs no network. */
async function findRemote(cwd: string, commit: string): Promise<PackedCommit["remote"]> {
  const names = (await gitText(["remote"], { cwd })).split("\n").filter(Boolean);
  for (const name of names.sort((a, b) => Number(b === "origin") - Number(a === "origin"))) {
    const url = await gitText(["remote", "get-url", "--", name], { cwd });
    if (!isNetworkUrl(url)) continue;
    const unpushed = await gitText(["rev-list", "--boundary", commit, "--not", `--remotes=${name}`], { cwd });
    const commits = unpushed === "" ? [commit] : (unpushed.match(/(?<=^-)\w+/gm) ?? []);
    if (commits.length > 0) return { url: withoutCredentials(url), commits };
  }
  return undefined;
}

const annotatedIn = (tags: readonly Tag[] = []) =>
  tags.filter(({ oid, commit }) => oid !== commit).map(({ oid }) => oid);

/** Old files stay out of the store, since one that was deleted may hold a secret. */
async function listObjects(source: Source, { commit, remote, history }: PackedCommit): Promise<Buffer> {
  if (!remote) return objectsOf(source, { commit, tags: [], shallow: [commit], ...history }, 1);
  const input = `${[commit, ...annotatedIn(history?.tags), ...remote.commits.map((pushed) => `^${pushed}`)].join("\n")}\n`;
  return git(["rev-list", "--objects", "--stdin"], { ...inSource(source), input });
}

async function makePack(source: Source, packed: PackedCommit): Promise<Buffer> {
  const input = await listObjects(source, packed);
  const pack = await git(["pack-objects", "--quiet", "--delta-base-offset", "--stdout"], {
    ...inSource(source),
    input,
  });
  if (pack.length <= MAX_PACK_MIB * 2 ** 20) return pack;
  throw new UserError(
    "code-too-large",
    `More than ${MAX_PACK_MIB} MiB of ${source.checkout.root} would have to go through the store.`,
    "Push the commit to a remote that the workers can read.",
  );
}

async function checkedOutSubmodules(
  { cwd, env }: GitOptions,
  commit: string,
): Promise<{ path: string; commit: string }[]> {
  return fields(await git(["ls-tree", "-r", "-d", "-z", commit], { cwd, env })).flatMap((entry) => {
    const [, mode, oid = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
    return mode === MODE.submodule && existsSync(join(cwd, path, ".git")) ? [{ path, commit: oid }] : [];
  });
}

export interface Packing {
  useRemotes: boolean;
  /** A folder of objects that borrows the checkout's, and has what it lacks of the commit. */
  objects?: string;
  /** Stores a pack and names it. Packs with the same `key` hold the same objects, so `make` may be spared. */
  keep(key: string, make: () => Promise<Buffer>): Promise<string>;
}

/** The checkout's commit, and after it those of its submodules. Only reads the checkout. */
export async function packCommit(root: string, commit: string, packing: Packing, path = ""): Promise<PackedCommit[]> {
  const checkout = await openCheckout(join(root, path));
  const source = { checkout, objects: (path === "" && packing.objects) || checkout.objects };
  const cwd = checkout.root;
  if ((await git(["cat-file", "-e", commit], inSource(source)).catch(ifRefused)) === undefined) {
    throw new UserError("base-missing", `${cwd} lacks the commit ${commit}.`, "Fetch it, or start a new run.");
  }
  const remote = packing.useRemotes ? await findRemote(cwd, commit) : undefined;
  const packed: PackedCommit = { path, commit, object_format: checkout.objectFormat, remote };
  if (path === "") {
    const { tags, shallow } = await readHistory(source, commit);
    packed.history = { tags, shallow };
  }
  if (!remote?.commits.includes(commit) || annotatedIn(packed.history?.tags).length > 0) {
    packed.pack_sha256 = await packing.keep(hashJson([commit, remote?.commits, packed.history]), () =>
      makePack(source, packed),
    );
  }
  const packedCommits = [packed];
  for (const inner of await checkedOutSubmodules(inSource(source), commit)) {
    packedCommits.push(...(await packCommit(root, inner.commit, packing, posix.join(path, inner.path))));
  }
  return packedCommits;
}
