// What an ecosystem says about a program that it needs. `provideTool` in provide.ts does the rest.
import type { Progress } from "../../core/run.js";
import type { Toolchain } from "../../sandbox/sandbox.js";

/** By tool: the series that the project's own CI tests on, the newest first. */
export type TestedVersions = Record<string, { series: string[]; source: string }>;

/** What an environment may know of the machine. */
export interface Host {
  /** The user's variables, for finding toolchains and registries. They never reach a test. */
  env: NodeJS.ProcessEnv;
  /** The project's folder in the checkout, where version managers look for their files. */
  folder: string;
  /** The sandbox runs an image, so this machine's programs are not there and need not be installed. */
  usesImage?: boolean;
  /** Without this, only the user's own programs are used. */
  downloads?: Downloads;
  /** `toolchains` in repopilot.yaml. */
  stated?: Record<string, string>;
  tested?: TestedVersions;
  /** What the installed dependencies turned out to need. */
  further?: readonly ToolRequirement[];
  /** Set if dependencies and toolchains are to be those of this time. */
  asOf?: string;
  /** Hears of each tool that is chosen, for the verdict and for `doctor`. */
  onChosen?(tool: ChosenTool): void;
}

export interface Downloads {
  /** Where sealed environments are kept. */
  cacheFolder: string;
  /** `planned` installs nothing, and answers as if it had. What is in the cache is used under all three. */
  policy: "allowed" | "forbidden" | "planned";
  progress: Progress;
  signal: AbortSignal;
}

/** One way to start a program that may be installed. */
export interface Candidate {
  /** A path, or a name on the user's PATH. */
  program: string;
  env?: Record<string, string>;
  /** Away from the checkout, whose files would otherwise tell a version manager what to run. */
  neutral?: boolean;
}

export interface Installation {
  /** As the program gives it, such as `22.11.0` or `16.4`. */
  version: string;
  /** The real path of the program. */
  program: string;
  /** The folder that holds the installation, such as JAVA_HOME. */
  root: string;
}

export interface Tool {
  /** As messages and verdicts name it. */
  name: string;
  /** Where the user may have it, in order of preference. */
  candidates(host: Host): Candidate[] | Promise<Candidate[]>;
  /** Runs outside the sandbox, so it must load nothing of the project. `inspectByVersion` suits most programs. */
  inspect(host: Host, candidate: Candidate): Promise<Installation | undefined>;
  /** What the sandbox shows of a root that also holds the user's own files, such as ~/.local. */
  ownParts?(installation: Installation): string[];
  /** The release series to install when several would do, best first. Otherwise it is the newest. */
  series?: readonly string[];
  /** When each series came into common use, the newest first, for a base that is set up as of its own time. */
  commonSince?: readonly (readonly [series: string, date: string])[];
  /** The Docker image for a version, which may be only a series, or unknown. */
  image?(version: string | undefined): string;
  conda?: CondaPackage;
}

export interface CondaPackage {
  name: string;
  /** From the folder that it is installed in, such as `bin/node` or `lib/jvm/bin/java`. */
  program: string;
  /** Packages to install with it. */
  extras?: readonly string[];
  /** Leaves out its dependencies, as for Maven, whose JDK is chosen separately. */
  alone?: boolean;
}

export interface Requirement {
  /** In npm's notation: `22`, `3.11`, `>=17`, `>=3.9 <3.13`. */
  range: string;
  /** Where the project says so, such as `.nvmrc`. */
  source: string;
  /** It chooses among the versions that meet the others, and is never a reason to download or to fail. */
  preferred?: boolean;
}

export interface ToolRequirement extends Requirement {
  tool: string;
}

export interface ChosenTool {
  name: string;
  /** Only a series, or undefined, for `image` and `planned`. */
  version: string | undefined;
  origin: "machine" | "conda-forge" | "image" | "planned";
  requirements: readonly Requirement[];
}

export interface ProvidedTool extends ChosenTool {
  /** The name and the version, for a recipe's `version`. */
  label: string;
  /** Undefined for `image` and `planned`, where the program is found on PATH. */
  installation?: Installation;
  toolchain: Toolchain;
}
