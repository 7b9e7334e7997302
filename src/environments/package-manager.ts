// Paths here are relative to the project's folder.
import type { TreeFiles } from "../git/tree-files.js";
import { INSIDE, type Toolchain } from "../sandbox/sandbox.js";
import type { Host, ToolRequirement } from "./toolchains/tool.js";

/** Package managers that set-up fetches. Tests see them too, since scripts call them. */
export const TOOLS = `${INSIDE.environment}/tools`;
/** What set-up compiled. Each copy gets a throwaway copy of it. */
export const BUILD_CACHE = "/repopilot/cache";

export type { Host };

/** Steps are shell lines. All but `builds` run once, with the network, in a copy of the base. */
export interface Recipe {
  toolchain: Toolchain;
  /** The toolchain's version, for `doctor` and the cache key. */
  version: string;
  /** Makes the package manager ready. */
  tools: string[];
  /** Installs the dependencies. `setup` in repopilot.yaml replaces these. */
  setup: string[];
  /** Undoes whatever would have tests run the base's code in place of the copy's. */
  finish: string[];
  /** Run in every copy before its tests, with no network. */
  builds: string[];
  /** For set-up and tests alike. */
  env: Record<string, string>;
  /** For all but set-up. */
  offlineEnv?: Record<string, string>;
  /** Folders for PATH, absolute or from the project's folder. */
  path: string[];
  /** Anything besides the manifests that set-up's result depends on. */
  inputs?: unknown;
  /** What the dependencies that set-up left in this copy of the project's folder, or in the environment, ask of the toolchain. */
  askedByInstalled?(folder: string, environment: string): Promise<ToolRequirement[]>;
  /** Fits a fresh copy of the project's folder to the sealed build cache. It runs outside the sandbox. */
  fitToCache?(folder: string, cache: string): Promise<void>;
}

export interface Dependency {
  name: string;
  /** Whatever says which version: a range or a pin. */
  version: string;
  /** The names by which code imports it. */
  imports: string[];
  /** Nothing compiles or runs without it, whether or not the project's own code imports it. */
  needed?: boolean;
  /** The names of those that it depends on, where a lock file tells. */
  requires?: string[];
  /** A test runner. What only it depends on bears on no test. */
  isRunner?: boolean;
}

export interface PackageManager {
  name: string;
  /** Whether set-up's result depends on this file. */
  isManifest(path: string): boolean;
  /** The part of a manifest that set-up's result depends on, if that is less than all of it. */
  installInputs?(path: string, text: string): string;
  /** What one manifest or lock file declares. */
  dependencies(path: string, text: string): Dependency[];
  /** Whether no lock file settles the versions, and the recipe heeds `Host.asOf`. */
  resolvesAsOf?(files: TreeFiles): boolean;
  recipe(files: TreeFiles, host: Host): Promise<Recipe>;
}

export interface DetectableManager extends PackageManager {
  ecosystem: string;
  /** Why this manager fits a project of its ecosystem, if it does. */
  detect(files: TreeFiles): Promise<string | undefined>;
}
