import { join } from "node:path";
import { ask, homeOf, installedUnder, versionManagerFolders } from "../../environments/toolchains/installed.js";
import type { Requirement, Tool } from "../../environments/toolchains/tool.js";
import { requirement, seriesOf } from "../../environments/toolchains/versions.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";

export const GO: Tool = {
  name: "go",
  conda: { name: "go", program: "go/bin/go" },
  image: (version) => `golang:${seriesOf(version ?? "1", 2)}`,
  ownParts: () => ["bin/go", "bin/gofmt", "go.env", "lib/time", "pkg", "src"],
  candidates: async (host) => [
    { program: "go" },
    ...(await installedUnder([join(homeOf(host), "sdk"), ...versionManagerFolders(host, "go")], "bin/go")),
  ],
  async inspect(host, candidate) {
    const env = { GOTOOLCHAIN: "local", GOFLAGS: "" };
    const [root, name = ""] =
      (await ask(host, { ...candidate, env }, ["env", "GOROOT", "GOVERSION"]))?.split("\n") ?? [];
    const version = /\d+(\.\d+)+/.exec(name)?.[0];
    return root && version ? { root, version, program: join(root, "bin/go") } : undefined;
  },
};

/** The `go` line is the least that builds the module. A `toolchain` line is a suggestion. */
export async function goRequirements(files: TreeFiles): Promise<Requirement[]> {
  const least = (word: string, text: string) => new RegExp(`^${word}(\\d+(\\.\\d+)+)`, "m").exec(text)?.[1];
  return (await textsOf(files, ["go.work", "go.mod"])).flatMap(({ path, text }) => [
    ...requirement(`>=${least("go\\s+", text) ?? 0}`, path),
    ...requirement(`>=${least("toolchain\\s+go", text) ?? 0}`, path, true),
  ]);
}
