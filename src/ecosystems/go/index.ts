import type { Ecosystem } from "../../project/ecosystem.js";
import { goModules } from "./modules.js";
import { goTest } from "./runner/runner.js";
import { goSyntax } from "./syntax/index.js";

export const go: Ecosystem = {
  name: "go",
  managers: [goModules],
  runners: [goTest],
  syntax: goSyntax,
};
