import type { Tool } from "../../toolchains/tool.js";
import type { Service } from "../service.js";

/** Paths inside the sandbox. */
export interface Places {
  /** The folder of the server's programs. */
  bin: string;
  data: string;
}

/** How to run one kind of server. Its lines are for the shell, in a sandbox with no network. */
export interface Server {
  tool(service: Service): Tool;
  /** The oldest series that conda-forge has. */
  oldest: string;
  /** Fills `data`, of which each suite gets a copy. */
  initialise?(service: Service, places: Places): string;
  /** Stays in the foreground. */
  start(service: Service, places: Places): string[];
  /** What it logs once it takes connections. */
  ready: string;
  /** Runs the SQL on stdin. */
  client?(service: Service, places: Places): string[];
  /** What its image gives to the shell scripts that initialise it. */
  scriptVariables?(service: Service): Record<string, string>;
  /** Where clients look for its Unix socket. */
  socketFolder?: string;
}
