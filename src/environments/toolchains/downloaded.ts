// Tools from conda-forge. Each lies in the cache beside the sealed environments, and is evicted as they are.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../../core/errors.js";
import { sweep, temporaryFolder } from "../../git/temporary.js";
import { isSealed, seal } from "../sealed.js";
import { openMicromamba } from "./micromamba.js";
import type { CondaPackage, Downloads, Host } from "./tool.js";
import { newestFirst } from "./versions.js";

const stemOf = ({ name, extras = [] }: CondaPackage) => `${[name, ...extras].join("+")}_`;

export function placeOf({ cacheFolder }: Downloads, conda: CondaPackage, version: string): string {
  return join(cacheFolder, stemOf(conda) + version);
}

/** The newest come first. */
export async function downloadedVersions({ cacheFolder }: Downloads, conda: CondaPackage): Promise<string[]> {
  const names = (await readdir(cacheFolder).catch(ifMissing)) ?? [];
  return names
    .filter((name) => name.startsWith(stemOf(conda)) && isSealed(join(cacheFolder, name)))
    .map((name) => name.slice(stemOf(conda).length))
    .sort(newestFirst);
}

/** Installs the version that `choose` takes of those on offer, if it takes one. */
export async function downloadTool(
  host: Host,
  downloads: Downloads,
  conda: CondaPackage,
  choose: (offered: string[]) => string | undefined,
): Promise<string | undefined> {
  await sweep(downloads.cacheFolder);
  await using work = await temporaryFolder(downloads.cacheFolder);
  const micromamba = await openMicromamba(host, downloads, work.path);
  downloads.progress(`Looking for ${conda.name} on conda-forge`);
  const version = choose(await micromamba.versionsOf(conda.name));
  if (version === undefined) return undefined;
  downloads.progress(`Downloading ${conda.name} ${version} from conda-forge`);
  const [made, place] = [join(work.path, "made"), placeOf(downloads, conda, version)];
  const packages = [`${conda.name}==${version}`, ...(conda.extras ?? [])];
  await micromamba.create(made, place, [...packages, ...(conda.alone ? ["--no-deps"] : [])]);
  await seal(made, place, {});
  return version;
}
