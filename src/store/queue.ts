import { CompiledQuery, sql } from "kysely";
import PgBoss from "pg-boss";
import type { Run } from "../core/run.js";
import { type Database, POSTGRES_SCHEMA } from "./schema.js";

const QUEUE = "runs";

/** pg-boss uses the store's connections, and so its way of failing. */
function asBossDatabase(db: Database): PgBoss.Db {
  return { executeSql: (text, values = []) => db.executeQuery(CompiledQuery.raw(text, values)) };
}

/**
 * Tells one worker that a run has a step due, now or at its `wake_at`. A message is gone once it is taken: from there
 * the run's lease says who has it, and the runs themselves say what is still to do, so a lost message is sent again.
 */
export class Queue {
  private constructor(
    private readonly db: Database,
    private readonly boss: PgBoss,
  ) {}

  static async open(db: Database): Promise<Queue> {
    // No message stays active or is archived, so there is nothing to supervise and nothing to stop.
    const boss = new PgBoss({
      db: asBossDatabase(db),
      schema: `${POSTGRES_SCHEMA}_queue`,
      supervise: false,
      schedule: false,
    });
    // pg-boss settles a race to install itself by failing in a transaction, which would spoil a pooled connection.
    await db.transaction().execute(async (lock) => {
      await sql`select pg_advisory_xact_lock(hashtext('repopilot queue'))`.execute(lock);
      await boss.start();
      await boss.createQueue(QUEUE, { name: QUEUE, policy: "short" });
    });
    return new Queue(db, boss);
  }

  /** A version of a run that is already waiting is not queued twice. */
  async send(runs: readonly Run[]): Promise<void> {
    if (runs.length === 0) return;
    await this.boss.insert(
      runs.map(({ id, version, wake_at }) => ({
        name: QUEUE,
        data: { id },
        singletonKey: `${id} ${version}`,
        startAfter: wake_at,
      })),
    );
  }

  /** The ID of the run that has waited longest, if any is due. */
  take(): Promise<string | undefined> {
    return this.db.transaction().execute(async (transaction) => {
      const db = asBossDatabase(transaction);
      const [message] = await this.boss.fetch<{ id: string }>(QUEUE, { db });
      if (message) await this.boss.deleteJob(QUEUE, message.id, { db });
      return message?.data.id;
    });
  }
}
