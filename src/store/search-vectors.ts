import { type Kysely, sql } from "kysely";
import { sha256 } from "../core/hash.js";
import { batches } from "./batches.js";
import type { Store } from "./store.js";

type Table = Kysely<{ search_vectors: { model: string; key: string; embedding: Buffer | string } }>;

export interface Neighbour {
  key: string;
  similarity: number;
}

const MAX_HNSW_DIMENSIONS = 2000;

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0);
  return sum;
}

/** One model's embeddings, all of length 1. PostgreSQL searches them with pgvector; SQLite's are scanned in memory. */
export class SearchVectors {
  private readonly db: Table;
  private readonly isPostgres: boolean;
  private loaded = new Map<string, Float32Array>();

  constructor(
    store: Pick<Store, "db" | "engine">,
    readonly model: string,
  ) {
    this.db = store.db as unknown as Table;
    this.isPostgres = store.engine === "postgres";
  }

  /** Of every repository. It grows whenever any process adds a vector. */
  async count(): Promise<number> {
    const { count } = await this.rows().select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow();
    return count;
  }

  /** Those of the keys that have a vector. */
  async stored(keys: readonly string[]): Promise<Set<string>> {
    const found = new Set<string>();
    for (const batch of batches(keys)) {
      for (const { key } of await this.rows().select("key").where("key", "in", batch).execute()) found.add(key);
    }
    return found;
  }

  async put(vectors: ReadonlyMap<string, Float32Array>): Promise<void> {
    const rows = [...vectors].map(([key, vector]) => ({ model: this.model, key, embedding: this.encode(vector) }));
    for (const batch of batches(rows.sort((a, b) => (a.key < b.key ? -1 : 1)))) {
      await this.db
        .insertInto("search_vectors")
        .values(batch)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }

  /** Models differ in their dimensions, so each has an HNSW index of its own. */
  async createIndex(): Promise<void> {
    if (!this.isPostgres) return;
    const first = await this.rows().select(sql<number>`vector_dims(embedding)`.as("size")).limit(1).executeTakeFirst();
    if (!first || first.size > MAX_HNSW_DIMENSIONS) return;
    const name = `search_vectors_${sha256(this.model).slice(0, 16)}`;
    await this.db.transaction().execute(async (transaction) => {
      await sql`select pg_advisory_xact_lock(hashtext(${name}))`.execute(transaction);
      await sql`create index if not exists ${sql.id(name)} on search_vectors
        using hnsw ((embedding::vector(${sql.lit(first.size)})) vector_cosine_ops)
        where model = ${sql.lit(this.model)}`.execute(transaction);
    });
  }

  /** The nearest among `keys`, which must all be stored; the nearest first. */
  async nearest(vector: Float32Array, keys: readonly string[], limit: number): Promise<Neighbour[]> {
    const found = this.isPostgres ? await this.askPgvector(vector, keys, limit) : await this.scan(vector, keys);
    return found.sort((a, b) => b.similarity - a.similarity).slice(0, limit);
  }

  private askPgvector(vector: Float32Array, keys: readonly string[], limit: number): Promise<Neighbour[]> {
    const distance = sql`embedding::vector(${sql.lit(vector.length)}) <=> ${this.encode(vector)}::vector`;
    return this.db.transaction().execute(async (transaction) => {
      // Otherwise the filter sees only the index's first 40 answers, which may all be another repository's.
      await sql`set local hnsw.iterative_scan = relaxed_order`.execute(transaction);
      const { rows } = await sql<Neighbour>`select key, 1 - (${distance}) as similarity from search_vectors
        where model = ${this.model} and key = any(${keys}) order by ${distance} limit ${limit}`.execute(transaction);
      return rows;
    });
  }

  private async scan(vector: Float32Array, keys: readonly string[]): Promise<Neighbour[]> {
    // Vectors of code that has since changed are let go once they are the greater part.
    if (this.loaded.size > 2 * keys.length + 100_000) this.loaded = new Map();
    const { loaded } = this;
    for (const batch of batches(keys.filter((key) => !loaded.has(key)))) {
      const rows = await this.rows().select(["key", "embedding"]).where("key", "in", batch).execute();
      for (const { key, embedding } of rows) loaded.set(key, decode(embedding));
    }
    return keys.map((key) => ({ key, similarity: dot(loaded.get(key) ?? new Float32Array(), vector) }));
  }

  private encode(vector: Float32Array): Buffer | string {
    return this.isPostgres ? `[${vector.join()}]` : Buffer.from(vector.slice().buffer);
  }

  private rows() {
    return this.db.selectFrom("search_vectors").where("model", "=", this.model);
  }
}

/** SQLite's form. */
function decode(embedding: Buffer | string): Float32Array {
  return new Float32Array(new Uint8Array(Buffer.from(embedding)).buffer);
}
