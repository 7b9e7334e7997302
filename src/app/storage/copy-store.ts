import { existsSync } from "node:fs";
import { UserError } from "../../core/errors.js";
import { type Copied, copyStore } from "../../store/copy.js";
import { parseLocation } from "../../store/location.js";
import { Store } from "../../store/store.js";
import { type App, embeddedStoreOf, requirePostgres } from "../app.js";

export interface StoreCopy extends Copied {
  from: string;
  to: string;
}

/** Copies an embedded store, by default the one in the home folder, into the app's PostgreSQL store. */
export async function copyEmbeddedStore(app: App, file = embeddedStoreOf(app.home)): Promise<StoreCopy> {
  requirePostgres(app.store.location, "Copying needs");
  const { engine, shown } = parseLocation(file);
  if (engine !== "sqlite" || !existsSync(shown)) {
    const hint = "Name the file to copy from. The store to copy into is the one in REPOPILOT_DATABASE_URL.";
    throw new UserError("bad-store", `There is no embedded store at ${shown}.`, hint);
  }
  await using source = await Store.open(file);
  const [busy] = await source.leases.heldNames("");
  if (busy) {
    const message = `Nothing was copied: another process is working in ${shown}, on ${busy}.`;
    throw new UserError("store-busy", message, "Let it end, and copy again.");
  }
  app.progress(`Copying ${shown}`);
  return { from: shown, to: app.store.location, ...(await copyStore(source, app.store, app.signal)) };
}
