// Maven and Gradle are both a folder with `bin` and `lib`, which a wrapper or a version manager may have unpacked.
import { readdir, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import which from "which";
import { homeOf, installedUnder, versionManagerFolders } from "../../environments/toolchains/installed.js";
import type { Tool } from "../../environments/toolchains/tool.js";
import { sdkmanFolder } from "./jdk.js";

interface Distribution {
  name: string;
  program: string;
  /** A library whose name gives the version, since starting the program takes a JDK and a second. */
  jar: RegExp;
  /** The folder in the user's home below which wrappers unpack. */
  wrappers: string;
}

const entriesIn = async (folder: string) => (await readdir(folder).catch(() => [])).map((name) => join(folder, name));

async function versionIn(lib: string, jar: RegExp): Promise<string | undefined> {
  const named = async (folder: string) => (await entriesIn(folder)).filter((path) => jar.test(basename(path)));
  const [own] = await named(lib);
  // Debian's is a link, and only a name beside its target has the version.
  const paths = own ? [own, ...(await named(dirname(await realpath(own))))] : [];
  return paths.map((path) => /-(\d+(\.\d+)+)/.exec(basename(path))?.[1]).find(Boolean);
}

export function distribution({
  name,
  program,
  jar,
  wrappers,
}: Distribution): Pick<Tool, "name" | "candidates" | "inspect"> {
  return {
    name,
    async candidates(host) {
      const versions = await entriesIn(join(homeOf(host), wrappers, "wrapper/dists"));
      const hashes = (await Promise.all(versions.map(entriesIn))).flat();
      const folders = [...versions, ...hashes, sdkmanFolder(host, name), ...versionManagerFolders(host, name)];
      return [{ program }, ...(await installedUnder(folders, `bin/${program}`))];
    },
    async inspect(host, candidate) {
      const found = await which(candidate.program, { path: host.env.PATH, nothrow: true });
      const prefix = found && dirname(dirname(await realpath(found)));
      // Homebrew keeps the distribution in `libexec`.
      for (const root of prefix ? [prefix, join(prefix, "libexec")] : []) {
        const version = await versionIn(join(root, "lib"), jar);
        if (version) return { root, version, program: join(root, "bin", program) };
      }
      return undefined;
    },
  };
}

/** From a wrapper's properties. */
export function wrapperVersion(properties: string | undefined): string | undefined {
  return /^distributionUrl\s*=.*(?:maven|gradle)-(\d+(?:\.\d+)+)/m.exec(properties ?? "")?.[1];
}
