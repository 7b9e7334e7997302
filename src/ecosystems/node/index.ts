import type { Ecosystem } from "../../project/ecosystem.js";
import { npm, pnpm, yarn } from "./managers/managers.js";
import { jest } from "./runners/jest.js";
import { nodeTest } from "./runners/node-test.js";
import { vitest } from "./runners/vitest.js";
import { nodeSyntax } from "./syntax/index.js";

export const node: Ecosystem = {
  name: "node",
  managers: [pnpm, yarn, npm],
  runners: [vitest, jest, nodeTest],
  syntax: nodeSyntax,
};
