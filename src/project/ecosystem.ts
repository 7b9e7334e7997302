import type { DetectableManager } from "../environments/package-manager.js";
import type { SyntaxQueries } from "../syntax/queries.js";
import type { KnownRunner } from "./runner.js";

/** All that is known about one language and its tools. */
export interface Ecosystem {
  name: string;
  /** The first that detects itself sets a project up. */
  managers: readonly DetectableManager[];
  runners: readonly KnownRunner[];
  syntax?: SyntaxQueries;
}
