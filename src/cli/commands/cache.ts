import type { Command } from "commander";
import type { CacheReport } from "../../app/storage/cache.js";
import { GROUPS } from "../groups.js";
import { inSession } from "../session.js";
import { table } from "../terminal.js";

const megabytes = (bytes: number) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

function renderCache({ parts, bytes, bound_bytes, freed_bytes }: CacheReport, wasFreed: boolean): string {
  const stays = bytes > 0 ? " A run is at work, so what was used in the last hour stays." : "";
  return [
    table(parts.map((part) => [part.name, megabytes(part.bytes).padStart(10), part.holds])),
    wasFreed
      ? `Freed ${megabytes(freed_bytes)}.${stays}`
      : `${megabytes(bytes)} in all, of the ${megabytes(bound_bytes)} that REPOPILOT_CACHE_MB allows. --free removes it.`,
  ].join("\n");
}

export function addCacheCommand(program: Command): void {
  program
    .command("cache")
    .helpGroup(GROUPS.upkeep)
    .description("show how much space the caches take, or free it")
    .option("--free", "remove all that can be made again; runs and their evidence stay")
    .action(({ free = false }: { free?: boolean }, command: Command) =>
      inSession(command, async ({ app, show }) => {
        const { freeCache, showCache } = await import("../../app/storage/cache.js");
        const report = await (free ? freeCache : showCache)(app);
        await show(report, () => renderCache(report, free));
      }),
    );
}
