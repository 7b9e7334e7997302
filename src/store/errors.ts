import { UserError } from "../core/errors.js";

/** The database failed, not the work: whatever was under way can be done again once it is back. */
export class StoreUnavailable extends UserError {
  constructor(shown: string, why: string, hint: string) {
    super("store-unavailable", `The store ${shown} cannot be used: ${why}.`, hint);
  }
}
