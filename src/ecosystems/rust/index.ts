import type { Ecosystem } from "../../project/ecosystem.js";
import { cargo } from "./cargo.js";
import { cargoTest } from "./runner/runner.js";

export const rust: Ecosystem = {
  name: "rust",
  managers: [cargo],
  runners: [cargoTest],
};
