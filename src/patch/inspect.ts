// What keeps a patch from being run at all.

import { posix } from "node:path";
import type { Notice } from "../core/errors.js";
import { scopeOf } from "../core/paths.js";
import { findSecrets } from "../core/secrets.js";
import { listed } from "../core/text.js";
import { type Change, isRegular, MODE, type Trees } from "../git/trees.js";
import { bothTexts, type ChangedFile, changedFiles } from "./changed-files.js";
import { collisions } from "./collisions.js";
import { excessOfContent, excessOfFiles, MAX_CHANGED_FILES, MAX_PATCH_BYTES, TOO_MANY_BYTES } from "./limits.js";
import { EMPTY_PATCH, readPatch } from "./read.js";

export interface InspectedPatch {
  /** The regenerated diff, or the text as given if it does not apply. */
  diff: Buffer;
  paths: string[];
  refusals: Notice[];
}

const MAX_LINK_HOPS = 40;

export async function inspectPatch(
  trees: Trees,
  base: string,
  given: Buffer,
  allowWrite: readonly string[],
): Promise<InspectedPatch> {
  const read = await readPatch(trees, base, given);
  if ("tree" in read) return inspectTree(trees, base, read.tree, allowWrite);
  return { diff: given.subarray(0, MAX_PATCH_BYTES), paths: [], refusals: [read.refusal] };
}

export async function inspectTree(
  trees: Trees,
  base: string,
  tree: string,
  allowWrite: readonly string[],
): Promise<InspectedPatch> {
  const changes = await trees.changes(base, tree);
  const paths = changes.map(({ path }) => path);
  // Sizes come first, so that a huge file is refused before it is read.
  const early = pathRefusal(paths) ?? (await contentRefusal(trees, changes));
  if (early) return { diff: Buffer.alloc(0), paths: paths.slice(0, MAX_CHANGED_FILES), refusals: [early] };
  const diff = await trees.diff(base, tree);
  if (diff.length > MAX_PATCH_BYTES) return { diff: Buffer.alloc(0), paths, refusals: [TOO_MANY_BYTES] };
  const refusals = [
    ...outOfScope(paths, allowWrite),
    ...(await newCollisions(trees, base, tree, changes)),
    ...(await escapingLinks(trees, base, tree, changes)),
    ...addedSecrets(await changedFiles(trees, base, tree)),
  ];
  return { diff, paths, refusals };
}

async function contentRefusal(trees: Trees, changes: readonly Change[]): Promise<Notice | undefined> {
  const oids = changes.flatMap(({ before, after }) => [before, after].filter(isRegular).map(({ oid }) => `${oid}\n`));
  const sizes = await trees.gitText(["cat-file", "--batch-check=%(objectsize)"], { input: oids.join("") });
  return excessOfContent(sizes.split("\n").reduce((sum, size) => sum + Number(size), 0));
}

function pathRefusal(paths: readonly string[]): Notice | undefined {
  if (paths.length === 0) return EMPTY_PATCH;
  const garbled = paths.find((path) => path.includes("\ufffd"));
  if (garbled)
    return { code: "forbidden-path", message: `The name ${garbled} is not UTF-8.`, hint: "Rename the file." };
  return excessOfFiles(paths.length);
}

export function outOfScope(paths: readonly string[], allowWrite: readonly string[]): Notice[] {
  const isAllowed = scopeOf(allowWrite);
  const outside = paths.filter((path) => !isAllowed(path));
  if (outside.length === 0) return [];
  const message = `The patch changes ${listed(outside)}, outside the allowed paths (${listed(allowWrite)}).`;
  return [{ code: "out-of-scope", message, hint: "Leave those files alone, or allow them with --allow-write." }];
}

async function newCollisions(trees: Trees, base: string, tree: string, changes: readonly Change[]): Promise<Notice[]> {
  if (changes.every(({ before }) => before)) return [];
  const [before, after] = await Promise.all([trees.list(base), trees.list(tree)]);
  return collisions(before.keys(), after.keys());
}

async function linksIn(trees: Trees, tree: string): Promise<Map<string, string>> {
  const links = [...(await trees.list(tree))].filter(([, { mode }]) => mode === MODE.link);
  const targets = await trees.readBlobs(links.map(([, { oid }]) => oid));
  return new Map(links.map(([path], index) => [path, String(targets[index])]));
}

/** Looks at every link, since a harmless new one can lead an old one outside. */
async function escapingLinks(trees: Trees, base: string, tree: string, changes: readonly Change[]): Promise<Notice[]> {
  if (!changes.some(({ before, after }) => before?.mode === MODE.link || after?.mode === MODE.link)) return [];
  const [old, links] = await Promise.all([linksIn(trees, base), linksIn(trees, tree)]);
  return [...links]
    .filter(([path, target]) => escapes(path, links) && !(old.get(path) === target && escapes(path, old)))
    .map(([path, target]) => ({
      code: "link-leaves-repository",
      message: `The link ${path} points to ${target}, outside the repository's files.`,
      hint: "A link must stay inside the repository and out of .git.",
      path,
    }));
}

/** Resolves a path as the kernel would, one segment at a time. */
function escapes(path: string, links: ReadonlyMap<string, string>): boolean {
  const resolved: string[] = [];
  const rest = path.split("/");
  let hops = 0;
  for (let segment = rest.shift(); segment !== undefined; segment = rest.shift()) {
    if (segment === "" || segment === ".") continue;
    if (segment.toLowerCase() === ".git") return true;
    if (segment === "..") {
      if (resolved.pop() === undefined) return true;
      continue;
    }
    const target = links.get([...resolved, segment].join("/"));
    if (target === undefined) resolved.push(segment);
    else if (posix.isAbsolute(target)) return true;
    else if (++hops > MAX_LINK_HOPS) return false;
    else rest.unshift(...target.split("/"));
  }
  return false;
}

/** A secret that the base's side of the patch already has was only moved. */
function addedSecrets(files: readonly ChangedFile[]): Notice[] {
  const texts = files.map((file) => [file.path, ...bothTexts(file)] as const);
  const known = new Set(texts.flatMap(([, before]) => findSecrets(before).map(({ value }) => value)));
  return texts.flatMap(([path, , after]) =>
    findSecrets(after)
      .filter(({ value }) => !known.has(value))
      .slice(0, 1)
      .map(({ kind, offset }) => {
        const line = after.slice(0, offset).split("\n").length;
        const hint = "Take it out, and revoke it if it is real. Tests can build a made-up one from parts.";
        return { code: "secret-in-patch", message: `${path}:${line} adds a secret (${kind}).`, hint, path, line };
      }),
  );
}
