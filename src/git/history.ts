// What came before a commit: its ancestors and their tags, and nothing later.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../core/errors.js";
import type { Checkout } from "./checkout.js";
import { type GitOptions, git, gitText, ifRefused } from "./git.js";

export interface Tag {
  /** Such as `refs/tags/v1.0`. */
  ref: string;
  oid: string;
  commit: string;
}

export interface History {
  commit: string;
  tags: Tag[];
  /** The commits at which it ends early, as in a shallow clone. */
  shallow: string[];
}

/** A checkout, and a folder of objects that borrows the checkout's and may have more. */
export interface Source {
  checkout: Checkout;
  objects: string;
}

/** In the checkout, which has the tags and knows where it ends. A partial clone must not go to the network for this. */
export function inSource({ checkout, objects }: Source): GitOptions {
  const offline = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };
  return { cwd: checkout.root, env: { ...offline, GIT_OBJECT_DIRECTORY: objects, GIT_NO_REPLACE_OBJECTS: "1" } };
}

const linesIn = (text = "") => text.split("\n").filter(Boolean);

export async function readHistory(source: Source, commit: string): Promise<History> {
  const options = inSource(source);
  const format = "--format=%(refname) %(objectname) %(*objectname)";
  const [count, listing, ends] = await Promise.all([
    git(["rev-list", "--count", commit, "--"], options).catch(ifRefused),
    gitText(["for-each-ref", format, `--merged=${commit}`, "refs/tags"], options).catch(ifRefused),
    readFile(join(source.checkout.objects, "../shallow"), "utf8").catch(ifMissing),
  ]);
  // A pull request's base may have been fetched without its ancestors.
  if (!count) return { commit, tags: [], shallow: [commit] };
  const tags = linesIn(listing).map((line) => {
    const [ref = "", oid = "", target] = line.split(" ");
    return { ref, oid, commit: target || oid };
  });
  return { commit, tags, shallow: [...new Set(linesIn(ends))] };
}

/**
 * The input for `git pack-objects`: all the commits and tags, and the files of the newest `withFiles` commits, or of
 * all. What a partial clone has not fetched is left out.
 */
export async function objectsOf(
  source: Source,
  { commit, tags, shallow }: History,
  withFiles?: number,
): Promise<Buffer> {
  const list = (flags: string[], more: string[] = []) =>
    git(["rev-list", "--missing=allow-any", ...flags, ...(shallow.includes(commit) ? ["--no-walk"] : []), "--stdin"], {
      ...inSource(source),
      input: `${[commit, ...more].join("\n")}\n`,
    });
  const tagged = tags.map(({ oid }) => oid);
  if (withFiles === undefined) return list(["--objects"], tagged);
  const lists = [list(["--objects", "--filter=tree:0"], tagged), list(["--objects", `--max-count=${withFiles}`])];
  return Buffer.concat(await Promise.all(lists));
}

/** What the checkout's objects take on disk, with those that it borrows. */
export async function storedBytes(source: Source): Promise<number> {
  const count = (objects: string) =>
    gitText(["-c", "core.quotePath=false", "count-objects", "-v"], inSource({ ...source, objects }));
  const own = await count(source.checkout.objects);
  const borrowed = await Promise.all((own.match(/(?<=^alternate: )\/.*/gm) ?? []).map(count));
  const sizes = [own, ...borrowed].join("\n").match(/(?<=^size(-pack)?: )\d+/gm) ?? [];
  return 1024 * sizes.reduce((sum, size) => sum + Number(size), 0);
}
