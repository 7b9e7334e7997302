import type { Ecosystem } from "../../project/ecosystem.js";
import { cargo } from "./cargo.js";
import { cargoTest } from "./runner/runner.js";
import { rustSyntax } from "./syntax/index.js";

export const rust: Ecosystem = {
  name: "rust",
  managers: [cargo],
  runners: [cargoTest],
  syntax: rustSyntax,
};
