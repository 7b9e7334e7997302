import { cargo } from "./cargo.js";
import { goModules } from "./go-modules.js";
import { npm, pnpm, yarn } from "./node/managers.js";
import type { DetectableManager } from "./package-manager.js";
import { pip, poetry, uv } from "./python/managers.js";

/** The first of the runner's ecosystem that detects itself sets the project up. */
export const packageManagers: readonly DetectableManager[] = [uv, poetry, pip, pnpm, yarn, npm, goModules, cargo];
