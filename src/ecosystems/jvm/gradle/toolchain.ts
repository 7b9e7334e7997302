import type { Requirement, Tool } from "../../../environments/toolchains/tool.js";
import { meets, requirement, seriesOf } from "../../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { distribution, wrapperVersion } from "../distributions.js";
import { compilingFor } from "../jdk.js";

const WRAPPER = "gradle/wrapper/gradle-wrapper.properties";
/** The JDKs that each Gradle runs on. The first row that fits holds. */
const RUNS_ON = Object.entries({
  ">=9.4": ">=17",
  ">=9.1": ">=17 <26",
  ">=9.0": ">=17 <25",
  ">=8.14": "<25",
  ">=8.10": "<24",
  ">=8.5": "<22",
  ">=7.6": "<20",
  ">=7.3": "<18",
  ">=6.0": "<14",
});

export const GRADLE: Tool = {
  ...distribution({ name: "gradle", program: "gradle", jar: /^gradle-launcher-\d/, wrappers: ".gradle" }),
  conda: { name: "gradle", program: "bin/gradle", alone: true },
  // A build that names no version is likelier to be old than to need the newest.
  series: ["8", "9"],
};

export async function gradleRequirements(files: TreeFiles): Promise<Requirement[]> {
  const wrapped = wrapperVersion(await files.text(WRAPPER));
  const closest = wrapped ? [`>=${wrapped}`, seriesOf(wrapped, 2), wrapped] : [];
  return [
    ...requirement(">=6.2", "its read-only cache"),
    ...requirement(wrapped && seriesOf(wrapped, 1), WRAPPER),
    ...closest.flatMap((range) => requirement(range, WRAPPER, true)),
  ];
}

type Scripts = readonly { path: string; text: string }[];

export function runningJdk(gradleVersion: string | undefined, scripts: Scripts): Requirement[] {
  const source = `Gradle ${gradleVersion}`;
  const range = RUNS_ON.find(([gradle]) => meets(gradleVersion ?? "", requirement(gradle, source)))?.[1];
  const levels = scripts.flatMap(({ path, text }) =>
    [
      ...text.matchAll(
        /(?:sourceCompatibility|options\.release(?:\.set\()?)\s*=?\s*(?:JavaVersion\.VERSION_|["'])?(\d[\d._]*)/g,
      ),
    ].flatMap(([, level = ""]) => compilingFor(level.replace("_", "."), path)),
  );
  return [...requirement(range, source), ...levels];
}

/** The JDK that the build names for compiling and testing, which need not be the one that Gradle runs on. */
export function namedJdk(scripts: Scripts): Requirement[] {
  const named = scripts.flatMap(({ path, text }) =>
    requirement(/(?:JavaLanguageVersion\.of\(|jvmToolchain\(|toolchainVersion=)\s*(\d+)/.exec(text)?.[1], path),
  );
  return named.slice(0, 1);
}
