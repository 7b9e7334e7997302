import { dirname, join } from "node:path";
import { inspectByVersion } from "../../environments/toolchains/installed.js";
import type { ProvidedTool, Tool } from "../../environments/toolchains/tool.js";

/** The one image of a well-known publisher that has a compiler, CMake and Ninja. */
export const IMAGE = "mcr.microsoft.com/devcontainers/cpp:2-debian";

export const CMAKE: Tool = {
  name: "cmake",
  conda: { name: "cmake", program: "bin/cmake" },
  // The fourth refuses projects that ask for an old version.
  series: ["3.31"],
  candidates: () => [{ program: "cmake" }],
  inspect: inspectByVersion(["--version"]),
  ownParts: ({ version }) => ["bin/cmake", "bin/ctest", `share/cmake-${version.split(".", 2).join(".")}`],
};

export const NINJA: Tool = {
  name: "ninja",
  conda: { name: "ninja", program: "bin/ninja" },
  candidates: () => [{ program: "ninja" }],
  inspect: inspectByVersion(["--version"]),
};

export const COMPILER: Tool = {
  name: "c++",
  conda: { name: "gxx", program: "bin/g++" },
  series: ["13", "14"],
  candidates: () => ["c++", "g++", "clang++"].map((program) => ({ program })),
  inspect: inspectByVersion(["--version"], /(?:\)|version) (\d+(\.\d+)+)/),
};

/** CMake finds the machine's own compiler by itself. */
export function compilerVariables({ origin, installation }: ProvidedTool): Record<string, string> {
  if (origin !== "conda-forge" || !installation) return {};
  return { CC: join(dirname(installation.program), "gcc"), CXX: installation.program };
}
