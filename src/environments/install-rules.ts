// What set-up must know of an ecosystem, whichever of its programs a project's own steps start.

/** The user's settings that a step with the network may see. */
export interface RegistryRules {
  /** The names of variables that are passed on as they are. */
  variables?: RegExp;
  /** The names of variables that hold the path of a file or folder, which is then shown too. */
  pathVariables?: RegExp;
  /** From the home folder. Each is shown at the second path if it has one. */
  homeFiles?: ReadonlyArray<readonly [path: string, shown?: string]>;
  systemFiles?: readonly string[];
  /** Variables that tell the managers which we fetch of the mirror that the user gave only to another. */
  borrowed?(env: Readonly<Record<string, string>>, settings: string): Record<string, string>;
}

/** Paths are from the root of set-up's copy. */
export interface InstallRules {
  registries?: RegistryRules;
  /** A folder of installed dependencies is known by its name, or by a file in it. */
  dependencyFolder?: {
    name?: string;
    marker?: string;
    /** One that git tracks is a fixture's, unless this file lies beside it. */
    beside?: string;
    /** Folders in it that tools write to while tests run. */
    scratch?: readonly string[];
  };
  /** What managers write beside those folders. None of it is made from the project's code. */
  bookkeeping?: RegExp;
  /** The names of folders that are made from the project's code and never kept. */
  discarded?: readonly string[];
}
