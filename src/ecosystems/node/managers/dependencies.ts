import { posix } from "node:path";
import { dig, entriesOf, readYaml } from "../../../environments/manifests.js";
import type { Dependency } from "../../../environments/package-manager.js";
import { declaredIn, readPackageJson } from "./package-json.js";

type Pin = [name: string, version: unknown];

/** The files that import these are checked by them and never run, so no test depends on them. */
const TYPE_TESTERS = ["tsd", "tstyche"];
/** Tests that use their globals never import them. */
const RUNNERS = ["vitest", "jest"];

const overridden = (table: unknown) =>
  entriesOf(table).map(([key, version]): Pin => [/(@[^/]+\/)?[^/>@]+(?=(@[^/>]*)?$)/.exec(key)?.[0] ?? key, version]);

function ofPackageJson(text: string): Pin[] {
  const manifest = readPackageJson(text);
  const overrides = [manifest.overrides, manifest.resolutions, dig(manifest, "pnpm", "overrides")];
  return [...Object.entries(declaredIn(manifest)), ...overrides.flatMap(overridden)];
}

function ofNpmLock(text: string): Pin[] {
  const { packages, dependencies } = readPackageJson(text);
  return (packages ? entriesOf(packages) : entriesOf(dependencies)).flatMap(([place, entry]): Pin[] => {
    const [, name, nested] = packages ? place.split("node_modules/") : ["", place];
    return name && !nested && !dig(entry, "link") ? [[name, [dig(entry, "version"), dig(entry, "integrity")]]] : [];
  });
}

/** What the projects ask for comes first in the file, and the far longer rest is not parsed. */
function ofPnpmLock(text: string): Pin[] {
  const lock = readYaml(text.split(/^packages:/m)[0]);
  const importers = [lock, ...entriesOf(dig(lock, "importers")).map(([, importer]) => importer)];
  return importers
    .flatMap((importer) =>
      ["dependencies", "devDependencies", "optionalDependencies"].flatMap((key) => entriesOf(dig(importer, key))),
    )
    .map(([name, entry]) => [name, String(dig(entry, "version") ?? entry).split(/[(_]/)[0]]);
}

function ofPnpmWorkspace(text: string): Pin[] {
  const settings = readYaml(text);
  const catalogs = [dig(settings, "catalog"), ...entriesOf(dig(settings, "catalogs")).map(([, each]) => each)];
  return [...catalogs.flatMap(entriesOf), ...overridden(dig(settings, "overrides"))];
}

function ofYarnLock(text: string): Pin[] {
  const entries = text.matchAll(/^"?((?:@[^/\s]+\/)?[^@\s"]+)@.*:\r?\n\s+version:? "?([^"\s]+)/gm);
  return [...entries].map(([, name = "", version]) => [name, version]);
}

const READERS: Record<string, (text: string) => Pin[]> = {
  "package.json": ofPackageJson,
  "package-lock.json": ofNpmLock,
  "npm-shrinkwrap.json": ofNpmLock,
  "pnpm-lock.yaml": ofPnpmLock,
  "pnpm-workspace.yaml": ofPnpmWorkspace,
  "yarn.lock": ofYarnLock,
};

export function nodeDependencies(path: string, text: string): Dependency[] {
  return (READERS[posix.basename(path)]?.(text) ?? []).map(([name, version]) => ({
    name,
    version: typeof version === "string" ? version : JSON.stringify(version),
    imports: TYPE_TESTERS.includes(name) ? [] : [name],
    needed: RUNNERS.includes(name),
  }));
}
