import type { Ecosystem } from "../../project/ecosystem.js";
import { pip, poetry, uv } from "./managers/managers.js";
import { pytest } from "./pytest/runner.js";
import { pythonSyntax } from "./syntax/index.js";

export const python: Ecosystem = {
  name: "python",
  managers: [uv, poetry, pip],
  runners: [pytest],
  syntax: pythonSyntax,
};
