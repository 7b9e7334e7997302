// Bun as a program: where it is, which version a project wants, and whether its tests need it.
import { join } from "node:path";
import { dig, stringsOf } from "../../../environments/manifests.js";
import {
  homeOf,
  inspectByVersion,
  installedUnder,
  versionManagerFolders,
} from "../../../environments/toolchains/installed.js";
import type { Requirement, Tool } from "../../../environments/toolchains/tool.js";
import { statedVersion } from "../../../environments/toolchains/version-files.js";
import { pin, requirement } from "../../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { readPackageJson } from "./package-json.js";

export const BUN: Tool = {
  name: "bun",
  conda: { name: "bun", program: "bin/bun" },
  ownParts: () => ["bin/bun", "bin/bunx"],
  candidates: async (host) => [
    { program: "bun" },
    { program: join(host.env.BUN_INSTALL ?? join(homeOf(host), ".bun"), "bin/bun") },
    ...(await installedUnder(versionManagerFolders(host, "bun", "bun"), "bin/bun")),
  ],
  inspect: inspectByVersion(["--version"]),
};

export async function bunRequirements(files: TreeFiles): Promise<Requirement[]> {
  const manifest = readPackageJson(await files.text("package.json"));
  const { text, source } = (await statedVersion(files, [".bun-version"], ["bun"])) ?? {
    text: /^bun@(.*)/.exec(manifest.packageManager)?.[1] ?? "",
    source: "package.json",
  };
  return [
    ...requirement(">=1.2", "RepoPilot, for its JUnit report"),
    ...requirement(stringsOf(dig(manifest, "engines", "bun"))[0], "package.json"),
    ...pin(/\d+(\.\d+){0,2}/.exec(text)?.[0], source, 1),
  ];
}
