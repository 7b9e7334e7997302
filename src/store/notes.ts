import { type Database, now } from "./schema.js";

/** Small JSON values that outlive a run, by topic and key: cached baselines, for one. */
export class Notes {
  constructor(private readonly db: Database) {}

  async get<T>(topic: string, key: string): Promise<T | undefined> {
    const row = await this.of(topic).where("key", "=", key).executeTakeFirst();
    return row && JSON.parse(row.value);
  }

  async all<T>(topic: string): Promise<Map<string, T>> {
    const rows = await this.of(topic).orderBy("stored_at").orderBy("key").execute();
    return new Map(rows.map(({ key, value }) => [key, JSON.parse(value)]));
  }

  async set(topic: string, key: string, value: unknown): Promise<void> {
    const content = { value: JSON.stringify(value), stored_at: now() };
    await this.db
      .insertInto("notes")
      .values({ topic, key, ...content })
      .onConflict((conflict) => conflict.columns(["topic", "key"]).doUpdateSet(content))
      .execute();
  }

  async delete(topic: string, key: string): Promise<void> {
    await this.db.deleteFrom("notes").where("topic", "=", topic).where("key", "=", key).execute();
  }

  private of(topic: string) {
    return this.db.selectFrom("notes").select(["key", "value"]).where("topic", "=", topic);
  }
}
