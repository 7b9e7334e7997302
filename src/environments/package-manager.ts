// Paths here are relative to the project's folder.
import type { TreeFiles } from "../git/tree-files.js";
import type { Toolchain } from "../sandbox/sandbox.js";

export type Ecosystem = "python" | "node" | "go" | "rust";

/** What an environment may know of the machine. */
export interface Host {
  /** The user's variables, for finding toolchains and registries. They never reach a test. */
  env: NodeJS.ProcessEnv;
  /** The project's folder in the checkout, where version managers look for their files. */
  folder: string;
}

export interface Recipe {
  toolchain: Toolchain;
  /** The toolchain's version, for `doctor` and the cache key. */
  version: string;
  /** Run with the network, in a copy of the base. They may write there and to `INSIDE.environment`. */
  setup: string[][];
  /** For set-up and tests alike. */
  env: Record<string, string>;
  path: string[];
}

export interface Dependency {
  name: string;
  /** Whatever says which version: a range or a pin. */
  version: string;
  /** The names by which code imports it. */
  imports: string[];
}

export interface PackageManager {
  name: string;
  ecosystem: Ecosystem;
  /** Why this manager fits the project, if it does. */
  detect(files: TreeFiles): Promise<string | undefined>;
  /** Whether set-up's result depends on this file. */
  isManifest(path: string): boolean;
  /** What one manifest or lock file declares. */
  dependencies(path: string, text: string): Dependency[];
  recipe(files: TreeFiles, host: Host): Promise<Recipe>;
}
