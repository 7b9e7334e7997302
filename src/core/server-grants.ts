// What `serve` or `mcp` was started with. It is a ceiling: a request may ask for less, never for more.
import { posix } from "node:path";
import { UserError } from "./errors.js";
import { isWithin } from "./paths.js";
import type { Grants } from "./run.js";

export interface ServerGrants extends Grants {
  allow_new_dependencies: boolean;
  /** Absolute folders whose checkouts a request may name. */
  paths: string[];
  sandbox?: string;
}

/** What a request or a stored run would use. */
export type Wanted = Partial<Grants & { allow_new_dependencies: boolean }>;

const SWITCHES = [
  ["run", "--run"],
  ["live_provider", "--allow-live-provider"],
  ["unmetered", "--unmetered"],
  ["apply", "--apply"],
  ["allow_new_dependencies", "--allow-new-dependencies"],
] as const;

const asFolder = (pattern: string) => posix.normalize(pattern).replace(/(^|\/)\*\*$|^\.\/?$|\/$/, "");

/** Whether one glob lies within another is not decided in general: only the same one, or one below a folder, does. */
function isCovered(pattern: string, bounds: readonly string[]): boolean {
  const hasAlternatives = /[|({]/.test(pattern);
  return bounds.some((bound) => {
    const folder = asFolder(bound);
    const isBelow = !/[*?{]/.test(folder) && !hasAlternatives && isWithin(posix.normalize(pattern), folder);
    return bound === pattern || folder === "" || isBelow;
  });
}

/** The flags that the server would have needed. An empty `write` puts no bound, so it asks for everything. */
export function missingFlags(server: ServerGrants, wanted: Wanted): string[] {
  const { max_cost_usd = 0, max_seconds = 0, write } = wanted;
  const paths = write?.length === 0 ? ["."] : (write ?? []);
  return [
    ...SWITCHES.filter(([name]) => wanted[name] && !server[name]).map(([, flag]) => flag),
    ...(max_cost_usd > server.max_cost_usd ? [`--max-cost-usd ${max_cost_usd}`] : []),
    ...(max_seconds > (server.max_seconds ?? Infinity) ? [`--max-seconds ${max_seconds}`] : []),
    ...paths
      .filter((path) => server.write.length > 0 && !isCovered(path, server.write))
      .map((path) => `--allow-write ${path}`),
  ];
}

export function requireGrants(server: ServerGrants, wanted: Wanted): void {
  const missing = missingFlags(server, wanted).join(" ");
  if (missing === "") return;
  throw new UserError(
    "not-granted",
    `The server was not started with ${missing}.`,
    `Start it again with ${missing}, or do this from the command line.`,
  );
}

/** A new run's grants. What is not asked for is as the server has it, except applying, which must be asked for. */
export function grantsFor(server: ServerGrants, wanted: Wanted): Grants {
  const write = wanted.write?.length ? wanted.write : server.write;
  requireGrants(server, { ...wanted, write });
  return {
    run: wanted.run ?? server.run,
    live_provider: wanted.live_provider ?? server.live_provider,
    write,
    max_cost_usd: wanted.max_cost_usd ?? server.max_cost_usd,
    unmetered: wanted.unmetered ?? server.unmetered,
    max_seconds: wanted.max_seconds ?? server.max_seconds,
    apply: wanted.apply ?? false,
  };
}
