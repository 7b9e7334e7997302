import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { leavesRoot } from "../../../core/paths.js";
import { jsonOf } from "../../../core/text.js";
import { dig, stringsOf } from "../../../environments/manifests.js";
import {
  ask,
  dataHomeOf,
  homeOf,
  installedUnder,
  versionManagerFolders,
} from "../../../environments/toolchains/installed.js";
import type { Requirement, Tool, ToolRequirement } from "../../../environments/toolchains/tool.js";
import { statedVersion } from "../../../environments/toolchains/version-files.js";
import { likelyVersion, pin, requirement, seriesOf } from "../../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { declaredIn, type PackageJson, readPackageJson } from "./package-json.js";

const CODE_NAMES = [
  "argon",
  "boron",
  "carbon",
  "dubnium",
  "erbium",
  "fermium",
  "gallium",
  "hydrogen",
  "iron",
  "jod",
  "krypton",
];

export const NODE: Tool = {
  name: "node",
  series: ["24", "22", "20", "26", "18", "16", "14", "12"],
  // Each release with long-term support, from the start of that.
  commonSince: [26, 24, 22, 20, 18, 16, 14, 12, 10].map((major) => [`${major}`, `${2013 + major / 2}-11`]),
  conda: { name: "nodejs", program: "bin/node" },
  image: (version) => `node:${seriesOf(version ?? "lts", 1)}`,
  ownParts: () => ["bin/node", "bin/npm", "bin/npx", "lib/node_modules/npm", "include/node"],
  async candidates(host) {
    const { NVM_DIR, FNM_DIR, VOLTA_HOME } = host.env;
    const folders = [
      join(NVM_DIR ?? join(homeOf(host), ".nvm"), "versions/node"),
      join(VOLTA_HOME ?? join(homeOf(host), ".volta"), "tools/image/node"),
      ...versionManagerFolders(host, "node", "nodejs"),
    ];
    const fnm = join(FNM_DIR ?? join(dataHomeOf(host), "fnm"), "node-versions");
    return [
      { program: "node" },
      ...(await installedUnder(folders, "bin/node")),
      ...(await installedUnder([fnm], "installation/bin/node")),
    ];
  },
  async inspect(host, candidate) {
    const describe = ["-p", "process.execPath + '\\n' + process.versions.node"];
    const [program, version] =
      (await ask(host, { ...candidate, env: { NODE_OPTIONS: "" } }, describe))?.split("\n") ?? [];
    return program && version ? { program, version, root: dirname(dirname(program)) } : undefined;
  },
};

function versionIn(text: string): string | undefined {
  const named = CODE_NAMES.indexOf(text.toLowerCase().replace("lts/", ""));
  return named >= 0 ? String(4 + 2 * named) : /^v?(\d+(\.\d+){0,2})/i.exec(text)?.[1];
}

export async function nodeRequirements(files: TreeFiles): Promise<Requirement[]> {
  const manifest = readPackageJson(await files.text("package.json"));
  const runtimes = [dig(manifest, "devEngines", "runtime")].flat().filter((each) => dig(each, "name") === "node");
  const declared = [dig(manifest, "engines", "node"), ...runtimes.map((each) => dig(each, "version"))]
    .flatMap(stringsOf)
    .flatMap((range) => requirement(range, "package.json"));
  const stated = (await statedVersion(files, [".nvmrc", ".node-version"], ["node", "nodejs"])) ?? {
    text: stringsOf(dig(manifest, "volta", "node"))[0] ?? "",
    source: "package.json",
  };
  const pinned = pin(versionIn(stated.text), stated.source, 1);
  // A pin that `engines` rules out is stale.
  return likelyVersion([...declared, ...pinned]) ? [...declared, ...pinned] : declared;
}

/** The `engines` of what the packages depend on directly. `root` is where set-up installed them. */
export async function enginesOfInstalled(
  root: string,
  packages: readonly { folder: string; manifest: PackageJson }[],
): Promise<ToolRequirement[]> {
  const places = packages.flatMap(({ folder, manifest }) =>
    Object.keys(declaredIn(manifest)).flatMap((name) =>
      leavesRoot(name)
        ? []
        : [folder, ""].map((each) => [join(root, each, "node_modules", name, "package.json"), name] as const),
    ),
  );
  const found = [...new Map(places)].map(async ([file, name]) => {
    const range = dig(jsonOf(await readFile(file, "utf8").catch(() => "")), "engines", "node");
    return requirement(stringsOf(range)[0], name).map((each) => ({ ...each, tool: NODE.name }));
  });
  return (await Promise.all(found)).flat();
}
