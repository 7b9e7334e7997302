import type { DetectableManager } from "../../environments/package-manager.js";
import { joinToolchains, provideTool } from "../../environments/toolchains/provide.js";
import { requirement } from "../../environments/toolchains/versions.js";
import { recordHashes, setTimesByContent } from "./file-times.js";
import { commandsIn, isCmakeFile, leastVersionIn, packagesIn } from "./lists.js";
import { CMAKE, COMPILER, compilerVariables, IMAGE, NINJA } from "./toolchain.js";

export const cmakeBuild: DetectableManager = {
  name: "cmake",
  ecosystem: "cmake",
  detect: async (files) => (files.has("CMakeLists.txt") ? "CMakeLists.txt is there" : undefined),
  isManifest: isCmakeFile,
  dependencies: (_path, text) =>
    packagesIn(commandsIn(text)).map((each) => ({ ...each, imports: [each.name], needed: true })),

  async recipe(files, host) {
    const least = leastVersionIn(commandsIn((await files.text("CMakeLists.txt")) ?? "")) ?? "0";
    const asked = [
      ...requirement(">=3.14", "reading its targets and tests"),
      ...requirement(`>=${least}`, "CMakeLists.txt"),
    ];
    const [cmake, ninja, compiler] = await Promise.all([
      provideTool(host, CMAKE, asked),
      provideTool(host, NINJA),
      provideTool(host, COMPILER),
    ]);
    const tools = [cmake, ninja, compiler];
    const list = `hashes-${files.oid("CMakeLists.txt")}`;
    return {
      toolchain: { ...joinToolchains(tools.map(({ toolchain }) => toolchain)), image: IMAGE },
      version: tools.map(({ label }) => label).join(", "),
      // Before and after, since set-up may itself change a file.
      tools: [recordHashes(list)],
      setup: [],
      finish: [recordHashes(list)],
      builds: [],
      env: { ...compilerVariables(compiler), CMAKE_POLICY_VERSION_MINIMUM: "3.5" },
      path: [],
      fitToCache: (folder, cache) => setTimesByContent(folder, cache, list),
    };
  },
};
