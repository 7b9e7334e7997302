import { unique } from "../core/collections.js";
import type { Run } from "../core/run.js";
import type { Store } from "../store/store.js";

/** What a run's calls so far have noted of its agents, each thing once. */
export async function agentWarnings(store: Store, { id }: Run): Promise<Pick<Run, "refused_hosts" | "warnings">> {
  const calls = await store.calls.list(id);
  const hosts = unique(calls.flatMap(({ refused_hosts = [] }) => refused_hosts));
  const warnings = new Map(calls.flatMap((call) => call.warnings ?? []).map((warning) => [warning.message, warning]));
  return {
    ...(hosts.length > 0 && { refused_hosts: hosts }),
    ...(warnings.size > 0 && { warnings: [...warnings.values()] }),
  };
}
