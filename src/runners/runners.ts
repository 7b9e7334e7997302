import { cargoTest } from "./cargo/runner.js";
import { goTest } from "./go/runner.js";
import { jest } from "./javascript/jest.js";
import { nodeTest } from "./javascript/node-test.js";
import { vitest } from "./javascript/vitest.js";
import { pytest } from "./pytest/runner.js";
import type { KnownRunner } from "./runner.js";

export const runners: readonly KnownRunner[] = [pytest, vitest, jest, nodeTest, goTest, cargoTest];
