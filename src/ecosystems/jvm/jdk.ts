import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ask, homeOf, installedUnder, versionManagerFolders } from "../../environments/toolchains/installed.js";
import type { Candidate, Host, ProvidedTool, Requirement, Tool } from "../../environments/toolchains/tool.js";
import { statedVersion } from "../../environments/toolchains/version-files.js";
import { requirement } from "../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../git/tree-files.js";

/** The first JDK that can no longer compile for an old level. */
const DROPPED_IN: Record<string, number> = { 5: 9, 6: 12, 7: 20 };
const SYSTEM_TRUST_STORES = ["/etc/ssl/certs/java/cacerts", "/etc/pki/ca-trust/extracted/java/cacerts"];

/**
 * A build tool runs for seconds, so the optimising compiler costs more than it gains. Without it frames are larger, and
 * javac would overflow the usual stack. Tests run in another JVM.
 */
export const SHORT_LIVED = "-XX:TieredStopAtLevel=1 -Xss16m";

/** `1.8.0_392` is `8.0.392`. */
export function javaVersion(text: string): string | undefined {
  return /\d+(\.\d+){0,2}/.exec(text.replace(/\b1\.(?=[5-9]\b)/, "").replace("_", "."))?.[0];
}

export function sdkmanFolder(host: Host, name: string): string {
  return join(host.env.SDKMAN_DIR ?? join(homeOf(host), ".sdkman"), "candidates", name);
}

async function javaHomeOf(host: Host, candidate: Candidate): Promise<string | undefined> {
  if (candidate.program !== "java") return realpath(dirname(dirname(candidate.program))).catch(() => undefined);
  const settings = await ask(host, candidate, ["-XshowSettings:properties", "-version"]);
  return /java\.home = (.*?)(\/jre)?$/m.exec(settings ?? "")?.[1];
}

export const JDK: Tool = {
  name: "java",
  conda: { name: "openjdk", program: "lib/jvm/bin/java" },
  series: ["21", "17", "25", "11", "8"],
  async candidates(host) {
    const own = [sdkmanFolder(host, "java"), join(homeOf(host), ".jdks"), join(homeOf(host), ".gradle/jdks")];
    return [
      ...(host.env.JAVA_HOME ? [{ program: join(host.env.JAVA_HOME, "bin/java") }] : []),
      { program: "java" },
      ...(await installedUnder(["/usr/lib/jvm", ...own, ...versionManagerFolders(host, "java")], "bin/java")),
      ...(await installedUnder(["/Library/Java/JavaVirtualMachines"], "Contents/Home/bin/java")),
    ];
  },
  async inspect(host, candidate) {
    const root = await javaHomeOf(host, candidate);
    if (!root || !existsSync(join(root, "bin/javac"))) return undefined;
    const program = join(root, "bin/java");
    const release = await readFile(join(root, "release"), "utf8").catch(() => ask(host, { program }, ["-version"]));
    const version = javaVersion(/(?:^JAVA_VERSION=|version )"(.*?)"/m.exec(release ?? "")?.[1] ?? "");
    return version ? { root, version, program } : undefined;
  },
};

/** The JDKs that compile for a language level. */
export function compilingFor(level: string | undefined, source: string): Requirement[] {
  const major = javaVersion(level ?? "")?.split(".")[0];
  const dropped = major && DROPPED_IN[major];
  return major ? requirement(`>=${major}${dropped ? ` <${dropped}` : ""}`, source) : [];
}

/** What the project tells version managers. */
export async function pinnedJdk(files: TreeFiles): Promise<Requirement[]> {
  const sdkman = /^java=(.*)/m.exec((await files.text(".sdkmanrc")) ?? "")?.[1];
  const stated = sdkman
    ? { text: sdkman, source: ".sdkmanrc" }
    : await statedVersion(files, [".java-version"], ["java"]);
  return stated ? requirement(javaVersion(stated.text.replace(/^\D\w*-/, ""))?.split(".")[0], stated.source) : [];
}

export function javaHome({ installation }: ProvidedTool): Record<string, string> {
  return installation ? { JAVA_HOME: installation.root } : {};
}

/** A JDK that was downloaded knows none of the certificates that the machine trusts, such as a mirror's. */
export function trustOptions({ origin }: ProvidedTool): string[] {
  const store = origin === "conda-forge" && SYSTEM_TRUST_STORES.find((path) => existsSync(path));
  return store ? [`-Djavax.net.ssl.trustStore=${store}`] : [];
}
