import { posix } from "node:path";
import { dig, entriesOf, readYaml } from "../../../environments/manifests.js";
import type { Dependency } from "../../../environments/package-manager.js";
import { declaredIn, readPackageJson } from "./package-json.js";

type Pin = [name: string, version: unknown, requires?: string[]];

/** The files that import these are checked by them and never run, so no test depends on them. */
const TYPE_TESTERS = ["tsd", "tstyche"];
/** Tests that use their globals never import them. */
const RUNNERS = ["vitest", "jest"];

const NEEDS = ["dependencies", "optionalDependencies"];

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
    const name = packages ? place.split("node_modules/").slice(1).at(-1) : place;
    const requires = [...NEEDS, "requires"].flatMap((key) => entriesOf(dig(entry, key)).map(([each]) => each));
    const version = [dig(entry, "version"), dig(entry, "integrity")];
    return name && !dig(entry, "link") ? [[name, version, requires]] : [];
  });
}

/** The entries of a list of packages, each with its heading. Parsing a large lock file as YAML would take seconds. */
function blocksOf(text: string, indent: string): { heading: string; requires: string[]; body: string }[] {
  return text.split(new RegExp(`^${indent}(?=[^\\s#])`, "m")).map((body) => {
    const lists = body.match(new RegExp(`^${indent}  (optionalD|d)ependencies:\\n(${indent}    .*\\n?)*`, "gm")) ?? [];
    const names = lists
      .flatMap((list) => list.split("\n").slice(1))
      .flatMap((line) => /^\s+["']?([^\s"':]+)/.exec(line)?.[1] ?? []);
    return { heading: body.split("\n", 1)[0] ?? "", requires: names, body };
  });
}

/** pnpm 12 puts a document of its own tools before the project's. */
function ofPnpmLock(text: string): Pin[] {
  return text
    .split(/^---$/m)
    .filter((each) => each.trim())
    .slice(-1)
    .flatMap((document) => {
      const [head = "", ...rest] = document.split(/^(?:packages|snapshots):/m);
      const lock = readYaml(head);
      const importers = [lock, ...entriesOf(dig(lock, "importers")).map(([, importer]) => importer)];
      const asked = importers
        .flatMap((importer) => [...NEEDS, "devDependencies"].flatMap((key) => entriesOf(dig(importer, key))))
        .map(([name, entry]): Pin => [name, String(dig(entry, "version") ?? entry).split(/[(_]/)[0]]);
      const installed = blocksOf(rest.join("\n"), "  ").flatMap(({ heading, requires }): Pin[] => {
        const [, name, version] = /^["']?\/?((?:@[^/]+\/)?[^@/]+)[@/]([^(_'":]+)/.exec(heading) ?? [];
        return name ? [[name, version, requires]] : [];
      });
      // Marked, so that the project's move from one installed version to another shows too.
      return [...asked.map(([name, version]): Pin => [name, `${version} for the project`]), ...installed];
    });
}

function ofPnpmWorkspace(text: string): Pin[] {
  const settings = readYaml(text);
  const catalogs = [dig(settings, "catalog"), ...entriesOf(dig(settings, "catalogs")).map(([, each]) => each)];
  return [...catalogs.flatMap(entriesOf), ...overridden(dig(settings, "overrides"))];
}

function ofYarnLock(text: string): Pin[] {
  return blocksOf(text, "").flatMap(({ heading, requires, body }): Pin[] => {
    const name = /^"?((?:@[^/\s]+\/)?[^@\s"]+)@/.exec(heading)?.[1];
    const version = /^\s+version:? "?([^"\s]+)/m.exec(body)?.[1];
    return name && version ? [[name, version, requires]] : [];
  });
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
  return (READERS[posix.basename(path)]?.(text.replaceAll("\r\n", "\n")) ?? []).map(([name, version, requires]) => ({
    name,
    requires,
    isRunner: RUNNERS.includes(name),
    version: typeof version === "string" ? version : JSON.stringify(version),
    imports: TYPE_TESTERS.includes(name) ? [] : [name],
    needed: RUNNERS.includes(name),
  }));
}
