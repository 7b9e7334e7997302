import { join } from "node:path";
import { dig } from "../../../environments/manifests.js";
import type { Requirement, Tool, ToolRequirement } from "../../../environments/toolchains/tool.js";
import { requirement, seriesOf } from "../../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { distribution, wrapperVersion } from "../distributions.js";
import { compilingFor, javaVersion, pinnedJdk } from "../jdk.js";
import { elementsIn, interpolated, type Module, textOf } from "./pom.js";

const WRAPPER = join(".mvn", "wrapper", "maven-wrapper.properties");
const LEVELS = ["release", "source", "target", "testRelease", "testSource"];

export const MAVEN: Tool = {
  ...distribution({ name: "maven", program: "mvn", jar: /^maven3?-core-\d/, wrappers: ".m2" }),
  conda: { name: "maven", program: "opt/maven/bin/mvn", alone: true },
  series: ["3.9"],
};

/** Maven's `[17,22)` in npm's notation. A bare version is the least. */
function rangeOf(text: string, versionOf = (version: string): string | undefined => version): string {
  const ranges = [...text.matchAll(/([[(])\s*([^,\])]*?)\s*(?:(,)\s*([^\])]*?)\s*)?([\])])/g)];
  if (ranges.length === 0) return text && `>=${versionOf(text)}`;
  const bound = (sign: string, isClosed: boolean, version?: string) =>
    version ? [`${sign}${isClosed ? "=" : ""}${versionOf(version)}`] : [];
  return ranges
    .map(([, opens, least = "", comma, most, closes]) =>
      comma ? [...bound(">", opens === "[", least), ...bound("<", closes === "]", most)].join(" ") : versionOf(least),
    )
    .join(" || ");
}

/** Profiles are left out: most of them are for one JDK or another. */
function statedIn(modules: readonly Module[], read: (pom: unknown) => string[]): [value: string, source: string][] {
  return modules.flatMap(({ folder, pom }) =>
    read(pom)
      .map((text) => interpolated(text, [pom, modules[0]?.pom]))
      .filter((text) => text && !text.includes("${"))
      .map((text): [string, string] => [text, join(folder, "pom.xml")]),
  );
}

const enforced = (rule: string) => (pom: unknown) =>
  elementsIn(dig(pom, "build"), rule).map((each) => textOf(each, "version"));

function levelsOf(pom: unknown): string[] {
  const compilers = elementsIn(dig(pom, "build"), "plugin").filter(
    (plugin) => textOf(plugin, "artifactId") === "maven-compiler-plugin",
  );
  return [
    textOf(pom, "properties", "java.version"),
    ...LEVELS.map((level) => textOf(pom, "properties", `maven.compiler.${level}`)),
    ...compilers.flatMap((plugin) => LEVELS.map((level) => textOf(plugin, "configuration", level))),
  ];
}

export async function jdkRequirements(files: TreeFiles, modules: readonly Module[]): Promise<Requirement[]> {
  // A profile may raise an old level for a later JDK, or add a module only there.
  const adapts = modules.some(({ pom }) => elementsIn(dig(pom, "profiles"), "jdk").length > 0);
  const levels = statedIn(modules, levelsOf).flatMap(([level, source]) =>
    compilingFor(level, source).map((each) =>
      adapts && (each.range.includes("<") || source !== "pom.xml") ? { ...each, preferred: true } : each,
    ),
  );
  const ranges = statedIn(modules, enforced("requireJavaVersion"));
  return [
    ...(await pinnedJdk(files)),
    ...levels,
    ...ranges.flatMap(([range, source]) => requirement(rangeOf(range, javaVersion), source)),
  ];
}

export async function mavenRequirements(files: TreeFiles, modules: readonly Module[]): Promise<Requirement[]> {
  const wrapped = wrapperVersion(await files.text(WRAPPER));
  const ranges = statedIn(modules, enforced("requireMavenVersion"));
  return [
    ...ranges.flatMap(([range, source]) => requirement(rangeOf(range), source)),
    ...(wrapped ? [...requirement(`^${seriesOf(wrapped, 2)}`, WRAPPER), ...requirement(wrapped, WRAPPER, true)] : []),
  ];
}

/** What the plug-ins that refused to run say that they need. */
export function pluginRequirements(log: string): ToolRequirement[] {
  const refusals = log.matchAll(/The plugin \S*?([^\s:]+):[^\s:]+ requires Maven version (\S+)/g);
  const ranges = new Map([...refusals].map(([, plugin = "", version = ""]) => [plugin, rangeOf(version)]));
  return [...ranges].flatMap(([plugin, range]) =>
    requirement(range, plugin).map((each) => ({ ...each, tool: MAVEN.name })),
  );
}
