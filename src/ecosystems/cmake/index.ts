import type { Ecosystem } from "../../project/ecosystem.js";
import { cmakeBuild } from "./manager.js";
import { ctest } from "./runner/runner.js";
import { cSyntax } from "./syntax/index.js";

export const cmake: Ecosystem = {
  name: "cmake",
  files: {
    extensions: ["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx"],
    manifest: /^CMakeLists\.txt$/,
    testSupport: /(^|\/)unit[-_]?tests?\/.*\.(h|hh|hpp|hxx)$/,
    settings: /^CMakeLists\.txt$/,
    caseSuffix: /\[.*\]$/s,
  },
  managers: [cmakeBuild],
  runners: [ctest],
  commands: {
    programs: /^(cmake|ctest)$/,
    purposes: [
      ["lint", /^(clang-(format|tidy)|cppcheck|cpplint)( |$)/],
      ["test", /^ctest( |$)|^cmake .*(--target|-t) (test|check)\b/],
      ["build", /^cmake( |$)/],
    ],
  },
  // The lists below a project's are its parts, or its examples.
  packages: { holds: async () => true },
  failures: {
    missingDependency: /Could NOT find \w|Could not find a package configuration file|FETCHCONTENT_FULLY_DISCONNECTED/,
  },
  syntax: cSyntax,
};
