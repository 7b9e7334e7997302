import type { TreeFiles } from "../git/tree-files.js";
import type { Exit, SessionCommand } from "../sandbox/sandbox.js";
import type { SuiteProgress } from "./results/progress.js";

/** One fresh copy in the sandbox. Its commands share one deadline. */
export interface Session {
  files: TreeFiles;
  /** The project's folder inside the sandbox, where commands start. */
  cwd: string;
  /** The environment's shell lines that build this copy. */
  builds?: readonly string[];
  exec(argv: string[], options?: Pick<SessionCommand, "env" | "input" | "onStdout">): Promise<Exit>;
  /** For a runner that has no plug-in to keep the progress file. */
  noteProgress?(progress: SuiteProgress): void;
  /** Writes a file for the runner to read, and returns its path inside the sandbox. */
  write(name: string, text: string): Promise<string>;
  /** Reads a file that a command wrote, by its path inside the sandbox: below the output folder or the copy. */
  read(path: string): Promise<string | undefined>;
}
