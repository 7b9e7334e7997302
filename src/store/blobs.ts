import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { sha256 } from "../core/hash.js";
import { changedRecord } from "./errors.js";
import { type Database, now } from "./schema.js";

/** Patches, evidence and journals, named by the hash of their content and checked against it when read. */
export class Blobs {
  constructor(private readonly db: Database) {}

  async put(content: Uint8Array): Promise<string> {
    const row = { sha256: sha256(content), content: await promisify(gzip)(content, { level: 1 }), stored_at: now() };
    await this.db
      .insertInto("blobs")
      .values(row)
      .onConflict((conflict) =>
        conflict.column("sha256").doUpdateSet({ content: row.content, stored_at: row.stored_at }),
      )
      .execute();
    return row.sha256;
  }

  /** Like storing it again, without sending it. False if it is not there. */
  async renew(hash: string): Promise<boolean> {
    const renewal = this.db.updateTable("blobs").set({ stored_at: now() }).where("sha256", "=", hash);
    return (await renewal.executeTakeFirstOrThrow()).numUpdatedRows > 0n;
  }

  /** Undefined if it is not there, or is not what was stored. */
  async find(hash: string): Promise<Buffer | undefined> {
    const row = await this.db.selectFrom("blobs").select("content").where("sha256", "=", hash).executeTakeFirst();
    const content = row && (await promisify(gunzip)(Buffer.from(row.content)).catch(() => undefined));
    return content && sha256(content) === hash ? content : undefined;
  }

  async get(hash: string): Promise<Buffer> {
    const content = await this.find(hash);
    if (!content) throw changedRecord(`The record ${hash.slice(0, 12)}`);
    return content;
  }

  putJson(value: unknown): Promise<string> {
    return this.put(Buffer.from(JSON.stringify(value)));
  }

  async getJson<T>(hash: string): Promise<T> {
    return JSON.parse((await this.get(hash)).toString());
  }
}
