import type { Config } from "../core/config.js";
import type { Progress } from "../core/run.js";
import type { Trees } from "../git/trees.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { InstallRules } from "./install-rules.js";
import type { PackageManager } from "./package-manager.js";

export interface EnvironmentRequest {
  trees: Trees;
  tree: string;
  folder: string;
  /** Undefined for a project that only `repopilot.yaml` describes. */
  manager?: PackageManager;
  installRules: readonly InstallRules[];
  /** Shell lines that fill the build cache with what the tests will need. */
  warm?: string[];
  config: Config;
  sandbox: Sandbox;
  /** Where sealed environments are kept. */
  cacheFolder: string;
  userEnv: NodeJS.ProcessEnv;
  options?: { no_download?: boolean };
  /** Resolves dependencies as of this time. */
  asOf?: string;
  progress: Progress;
  signal: AbortSignal;
}
