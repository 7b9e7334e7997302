import { posix } from "node:path";
import { folderOf, isNamed } from "../../core/paths.js";
import { BUILD_CACHE, type Dependency, type DetectableManager } from "../../environments/package-manager.js";
import { provideTool } from "../../environments/toolchains/provide.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";
import { INSIDE } from "../../sandbox/sandbox.js";
import { GO, goRequirements } from "./toolchain.js";

export function modulePath(goMod: string | undefined): string | undefined {
  return /^module\s+"?([^\s"]+)/m.exec(goMod ?? "")?.[1];
}

/** The modules in a folder and below it, the longest path first. A workspace has several. */
export async function modulesIn(files: TreeFiles): Promise<{ path: string; folder: string }[]> {
  const manifests = await textsOf(
    files,
    files.paths.filter((path) => isNamed(path, "go.mod") && !/(^|\/)(testdata|vendor)\//.test(path)),
  );
  return manifests
    .map(({ path, text }) => ({ path: modulePath(text) ?? "", folder: folderOf(path) }))
    .sort((a, b) => b.path.length - a.path.length);
}

/** Each `require` and `replace` line, inside a block or not. */
function requirements(text: string): Dependency[] {
  const blocks = text.replace(/\/\/.*/g, "").matchAll(/^(?:require|replace)\s*(?:\(([^)]*)\)|(.*))/gm);
  return [...blocks]
    .flatMap(([, block, line]) => (block ?? line ?? "").split("\n"))
    .map((line) => line.trim().split(/\s+/))
    .flatMap(([name, ...rest]) => (name ? [{ name, version: rest.join(" "), imports: [name], needed: true }] : []));
}

export const goModules: DetectableManager = {
  name: "go modules",
  ecosystem: "go",
  detect: async (files) => (files.has("go.mod") ? "go.mod is there" : "the tests are Go's"),
  isManifest: (path) => /(^|\/)(go\.(mod|sum|work|work\.sum)|vendor\/modules\.txt)$/.test(path),
  dependencies: (path, text) => (["go.mod", "go.work"].includes(posix.basename(path)) ? requirements(text) : []),

  async recipe(files, host) {
    const { toolchain, label: version, origin } = await provideTool(host, GO, await goRequirements(files));
    return {
      toolchain,
      version,
      tools: [],
      setup: files.has("vendor/modules.txt") || !files.has("go.mod") ? [] : ["go mod download"],
      finish: [],
      builds: [],
      env: {
        GOMODCACHE: `${INSIDE.environment}/go`,
        // Its entries are named by their inputs' content, so none can stand for changed code.
        GOCACHE: `${BUILD_CACHE}/go`,
        GOPATH: `${INSIDE.home}/go`,
        GOFLAGS: "-modcacherw -buildvcs=false",
        // conda-forge's Go would look for conda-forge's compilers.
        ...(origin === "conda-forge" && { CC: "cc", CXX: "c++" }),
      },
      offlineEnv: { GOPROXY: "off" },
      path: [],
    };
  },
};
