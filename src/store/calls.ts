import type { Notice } from "../core/errors.js";
import type { Fence, Leases } from "./leases.js";
import { Notifier } from "./notifier.js";
import type { Database } from "./schema.js";

/** A call to a model or an agent. It is recorded before it starts, so one that never ends still costs its reserve. */
export interface Call {
  key: string;
  started_at: string;
  ended_at?: string;
  /** The reserve until the call ends, then what it cost. */
  cost_usd: number;
  input_tokens?: number;
  output_tokens?: number;
  /** Names the stored reply. */
  reply_sha256?: string;
  /** Names the stored work of a call that failed, from which its next try goes on. */
  unfinished_sha256?: string;
  refused_hosts?: string[];
  warnings?: Notice[];
}

export class Calls {
  readonly saved = new Notifier<{ runId: string; call: Call }>();

  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
  ) {}

  async list(runId: string): Promise<Call[]> {
    const rows = await this.db
      .selectFrom("calls")
      .select("record")
      .where("run_id", "=", runId)
      .orderBy("started_at")
      .orderBy("key")
      .execute();
    return rows.map(({ record }) => JSON.parse(record));
  }

  async save(runId: string, call: Call, fence: Fence): Promise<void> {
    const record = JSON.stringify(call);
    await this.db.transaction().execute(async (db) => {
      await this.leases.hold(fence, db);
      await db
        .insertInto("calls")
        .values({ run_id: runId, key: call.key, started_at: call.started_at, record })
        .onConflict((conflict) => conflict.columns(["run_id", "key"]).doUpdateSet({ record }))
        .execute();
    });
    this.saved.notify({ runId, call });
  }
}
