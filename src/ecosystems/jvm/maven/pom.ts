// What a pom.xml says by itself, without its parents.
import { XMLParser } from "fast-xml-parser";
import { folderOf, joinPaths } from "../../../core/paths.js";
import { dig, entriesOf } from "../../../environments/manifests.js";
import type { Dependency } from "../../../environments/package-manager.js";
import type { TreeFiles } from "../../../git/tree-files.js";

const parser = new XMLParser({ parseTagValue: false });
/** They change with every release, or only describe the project. */
const RELEASE_PROPERTY = /^(revision|sha1|changelist|project\.build\.outputTimestamp|sonar\..*)$/;
/** Plugins that check, document or publish, and change nothing that a test runs. */
const BESIDE_THE_TESTS =
  /checkstyle|spotless|spotbugs|pmd|javadoc|gpg|deploy|release|site|publishing|staging|license|rat-|japicmp|revapi|sonar|source-plugin|format|ktlint|detekt|dokka|versions-/;

export const isPom = (path: string) => /(^|\/)pom\.xml$/.test(path);

/** A broken file reads as an empty one. */
export function readPom(text: string | undefined): unknown {
  try {
    return dig(parser.parse(text ?? ""), "project");
  } catch {
    return undefined;
  }
}

/** Every element of this name, at any depth. */
export function elementsIn(parent: unknown, name: string): unknown[] {
  return entriesOf(parent).flatMap(([key, value]) => [
    ...(key === name ? [value].flat() : []),
    ...elementsIn(value, name),
  ]);
}

export const textOf = (element: unknown, ...keys: string[]) => {
  const value = dig(element, ...keys);
  return typeof value === "string" ? value : "";
};

/** With the properties of these files filled in, the first file's before the others'. */
export function interpolated(text: string, poms: readonly unknown[], depth = 5): string {
  return text.replace(/\$\{(.+?)\}/g, (whole, name: string) => {
    const value = !RELEASE_PROPERTY.test(name) && poms.map((pom) => textOf(pom, "properties", name)).find(Boolean);
    return value && depth > 0 ? interpolated(value, poms, depth - 1) : whole;
  });
}

export interface Module {
  folder: string;
  artifact: string;
  pom: unknown;
}

/** The module in `top` and all that it lists, in any profile. */
export async function modulesOf(files: TreeFiles, top = ""): Promise<Module[]> {
  const folders = new Set([top]);
  const modules: Module[] = [];
  for (const folder of folders) {
    const pom = readPom(await files.text(joinPaths(folder, "pom.xml")));
    if (pom) modules.push({ folder, artifact: textOf(pom, "artifactId"), pom });
    for (const name of elementsIn(pom, "module").filter((each) => typeof each === "string"))
      folders.add(joinPaths(folder, name.endsWith(".xml") ? folderOf(name) : name));
  }
  return modules;
}

export function dependsOn({ pom }: Module, { artifact }: Module): boolean {
  const named = [dig(pom, "parent"), ...elementsIn(dig(pom, "dependencies"), "dependency")];
  return named.some((each) => textOf(each, "artifactId") === artifact);
}

/** A module that takes its version from its parent is released with it. */
function hasOwnParent(pom: unknown): boolean {
  const version = textOf(pom, "parent", "version");
  return dig(pom, "parent", "relativePath") !== "" && (textOf(pom, "version") || version) === version;
}

export function dependenciesOf(pom: unknown): Dependency[] {
  const own = textOf(pom, "version") || textOf(pom, "parent", "version");
  const group = textOf(pom, "groupId") || textOf(pom, "parent", "groupId");
  const declared = [
    ...elementsIn(pom, "dependency"),
    ...elementsIn(pom, "plugin"),
    ...(hasOwnParent(pom) ? [] : elementsIn(pom, "parent")),
  ].map((each) => {
    const [owner, version] = [textOf(each, "groupId"), textOf(each, "version")];
    const name = `${owner || "org.apache.maven.plugins"}:${textOf(each, "artifactId")}`;
    const isSibling = owner === group && version === own;
    return { name, version: `${isSibling ? "" : interpolated(version, [pom])} ${textOf(each, "scope")}`, owner };
  });
  // A module may take a version from its parent's properties.
  const versions = entriesOf(dig(pom, "properties"))
    .filter(
      ([name]) => /version/i.test(name) && !declared.some((each) => each.name.includes(name.split(/[.-]/)[0] ?? "")),
    )
    .map(([name, version]) => ({ name, version: String(version), owner: name }));
  return [...declared, ...versions].map(({ owner, ...each }) => ({ ...each, imports: [owner], needed: true }));
}

/** All that can steer the build. Any plugin can run code, so only those known to be harmless are left out. */
export function steeringOf(pom: unknown): string {
  const parts = entriesOf(pom).filter(([key]) =>
    /^(build|profiles|modules|properties|packaging|repositories)$/.test(key),
  );
  const parent = ["artifactId", "relativePath"].map((key) => textOf(pom, "parent", key));
  return JSON.stringify([parent, Object.fromEntries(parts), elementsIn(pom, "exclusion")], (key, value) => {
    if (RELEASE_PROPERTY.test(key)) return undefined;
    if (key !== "plugin") return value;
    return [value].flat().filter((plugin) => !BESIDE_THE_TESTS.test(textOf(plugin, "artifactId")));
  });
}
