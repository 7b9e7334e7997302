import type { Suite } from "../core/evidence.js";
import { hashJson } from "../core/hash.js";
import { VERSION } from "../core/package.js";
import type { Store } from "../store/store.js";
import { gapIn } from "./gaps.js";
import { type PreparedProject, runSuite } from "./run-suite.js";

const TOPIC = "baseline";

/** The base's own suite. Only a complete one is cached. */
export async function baselineOf(prepared: PreparedProject, store: Store, tree: string): Promise<Suite> {
  const { project, environment, sandbox, limits } = prepared;
  const key = hashJson([VERSION, tree, environment.key, project.folder, project.command.argv, sandbox.name, limits]);
  const hash = await store.notes.get<string>(TOPIC, key);
  const cached = hash && (await store.blobs.find(hash));
  if (cached) return JSON.parse(cached.toString());
  const suite = await runSuite(prepared, tree);
  if (!gapIn(suite, TOPIC)) await store.notes.set(TOPIC, key, await store.blobs.putJson(suite));
  return suite;
}
