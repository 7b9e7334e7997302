import type { Kysely } from "kysely";

/**
 * Only what both SQLite and PostgreSQL take: times are ISO text, there are no booleans, and text that may hold a NUL
 * is JSON or bytes.
 */
export interface Tables {
  migrations: { number: number };
  runs: {
    id: string;
    version: number;
    state: string;
    repository: string;
    created_at: string;
    updated_at: string;
    wake_at: string | null;
    archived_at: string | null;
    record: string;
  };
  attempts: { run_id: string; number: number; record: string };
  events: { run_id: string; seq: number; at: string; type: string; data: string; previous_hash: string; hash: string };
  calls: { run_id: string; key: string; started_at: string; record: string };
  handovers: { run_id: string; record: string; version: number; starts: number };
  leases: { name: string; token: string; host: string; pid: number; expires_at: string };
  blobs: { sha256: string; content: Buffer; stored_at: string };
  notes: { topic: string; key: string; value: string; stored_at: string };
}

export type Database = Kysely<Tables>;
export type Engine = "sqlite" | "postgres";

/** Our tables keep to one schema, so the database may be shared with other programs. */
export const POSTGRES_SCHEMA = "repopilot";

/** A NUL would cut the text short on SQLite and fail the query on PostgreSQL. JSON has none, so only keys can. */
export function withoutNuls(parameters: readonly unknown[]): unknown[] {
  return parameters.map((value) => (typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value));
}

export const now = (): string => new Date().toISOString();
