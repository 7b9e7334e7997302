import { UserError } from "../core/errors.js";

/** The database failed, not the work: whatever was under way can be done again once it is back. */
export class StoreUnavailable extends UserError {
  constructor(shown: string, why: string, hint: string) {
    super("store-unavailable", `The store ${shown} cannot be used: ${why}.`, hint);
  }
}

export function changedRecord(what: string): UserError {
  const hint = "Do not trust this run. Verify the patch again, or restore the store from a backup.";
  return new UserError("record-changed", `${what} is missing, or was changed after it was stored.`, hint);
}

export function parseRecord<T>(json: string, what: string): T {
  try {
    return JSON.parse(json);
  } catch {
    throw changedRecord(what);
  }
}
