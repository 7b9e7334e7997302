import { nodeTest } from "./node-test.js";
import { pytest } from "./pytest.js";
import type { Runner } from "./runner.js";

/** The first that detects itself runs the project's tests. */
export const runners: readonly Runner[] = [pytest, nodeTest];
