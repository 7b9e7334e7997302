import { npm } from "./npm.js";
import type { PackageManager } from "./package-manager.js";
import { pip, uv } from "./python.js";

/** The first of the runner's ecosystem that detects itself sets the project up. */
export const packageManagers: readonly PackageManager[] = [uv, pip, npm];
