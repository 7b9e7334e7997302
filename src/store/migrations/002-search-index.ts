import type { Kysely } from "kysely";
import type { Engine } from "../schema.js";

export async function createSearchIndex(_db: Kysely<unknown>, _engine: Engine): Promise<void> {}
