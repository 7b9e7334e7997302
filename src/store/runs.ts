import { randomBytes } from "node:crypto";
import { groupBy } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import type { Attempt, Run, RunEvent, RunSpec, State } from "../core/run.js";
import { changedRecord, parseRecord } from "./errors.js";
import { appendEvent, findChangedRecord, type NewEvent, readEvents } from "./events.js";
import type { Fence, Leases } from "./leases.js";
import { Notifier } from "./notifier.js";
import { type Database, now } from "./schema.js";

/** A run with its attempts, as of one version. */
export interface StoredRun {
  run: Run;
  attempts: Attempt[];
}

export interface Update {
  changes: Partial<Omit<Run, "id" | "version" | "spec">>;
  /** New attempts, or new records for old ones. */
  attempts?: Attempt[];
  event: NewEvent;
  fence?: Fence;
}

interface CommittedUpdate {
  before: StoredRun;
  after: StoredRun;
  event: NewEvent;
  /** How long the step took, when this is a move by the holder of a lease. */
  stepSeconds?: number;
}

export interface RunFilter {
  repository?: string;
  states?: readonly State[];
  kind?: Run["spec"]["kind"];
  includeArchived?: boolean;
  /** The ID of the last run of the page before. */
  before?: string;
  limit: number;
}

/** Someone else wrote first. */
export class RunChanged extends UserError {
  constructor(id: string) {
    super("run-changed", `Run ${id} changed in the meantime, so nothing was done.`, `See \`repopilot status ${id}\`.`);
  }
}

function rowOf(run: Run) {
  const { id, version, state, created_at, updated_at, wake_at = null, archived_at = null } = run;
  const repository = run.spec.repository;
  return { id, version, state, repository, created_at, updated_at, wake_at, archived_at, record: JSON.stringify(run) };
}

export class Runs {
  readonly updated = new Notifier<CommittedUpdate>();

  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
  ) {}

  async create(spec: RunSpec): Promise<StoredRun> {
    const at = now();
    const run: Run = {
      id: randomBytes(8).toString("hex"),
      version: 1,
      state: "CREATED",
      spec,
      created_at: at,
      updated_at: at,
    };
    await this.db.transaction().execute(async (db) => {
      await db.insertInto("runs").values(rowOf(run)).execute();
      await appendEvent(db, run, { type: "created", data: { to: run.state, base_commit: spec.base.commit } }, []);
    });
    return { run, attempts: [] };
  }

  /** Writes the change and its event together, unless the run has moved on from the version given. */
  async update(old: StoredRun, { changes, attempts = [], event, fence }: Update): Promise<StoredRun> {
    const run: Run = { ...old.run, ...changes, version: old.run.version + 1, updated_at: now() };
    await this.db.transaction().execute(async (db) => {
      if (fence) await this.leases.hold(fence, db);
      const { numUpdatedRows } = await db
        .updateTable("runs")
        .set(rowOf(run))
        .where("id", "=", run.id)
        .where("version", "=", old.run.version)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) throw new RunChanged(run.id);
      for (const attempt of attempts) {
        const record = JSON.stringify(attempt);
        await db
          .insertInto("attempts")
          .values({ run_id: run.id, number: attempt.number, record })
          .onConflict((conflict) => conflict.columns(["run_id", "number"]).doUpdateSet({ record }))
          .execute();
      }
      await appendEvent(db, run, event, attempts);
    });
    const byNumber = new Map([...old.attempts, ...attempts].map((attempt) => [attempt.number, attempt]));
    const after = { run, attempts: [...byNumber.values()].sort((a, b) => a.number - b.number) };
    const stepSeconds = fence && changes.state && this.leases.lap(fence);
    this.updated.notify({ before: old, after, event, stepSeconds });
    return after;
  }

  /** By ID, by the start of one, or `last`: the newest run of `repository`, or of any if none is given. */
  async resolve(name: string, repository?: string): Promise<string> {
    const prefix = name.toLowerCase();
    const [match, other] = await (prefix === "last" ? this.newest(repository) : this.startingWith(prefix));
    if (other) throw new UserError("ambiguous-run", `More than one run starts with "${name}".`, "Give more of its ID.");
    if (match) return match.id;
    const message =
      prefix === "last"
        ? `There is no run yet${repository ? ` for ${repository}` : ""}.`
        : `There is no run "${name}".`;
    throw new UserError("unknown-run", message, "`repopilot list --all` shows the runs and their IDs.");
  }

  async get(id: string): Promise<StoredRun> {
    const [stored] = await this.load([id]);
    if (!stored)
      throw new UserError("unknown-run", `There is no run "${id}".`, "`repopilot list --all` shows the runs.");
    return stored;
  }

  /** Like `get`, but refuses records that the event chain does not vouch for. */
  async getChecked(id: string): Promise<StoredRun & { events: RunEvent[] }> {
    const stored = await this.get(id);
    const events = await this.events(id);
    // Later events are a write that came between the two reads, unless the record was put back to an older version.
    if (events.length > stored.run.version && (await this.get(id)).run.version > stored.run.version) {
      events.length = stored.run.version;
    }
    const changed = findChangedRecord(stored.run, stored.attempts, events);
    if (changed) throw changedRecord(`${changed} of run ${id}`);
    return { ...stored, events };
  }

  /** Newest first. */
  async list({ repository, states, kind, includeArchived, before, limit }: RunFilter): Promise<StoredRun[]> {
    if (states?.length === 0) return [];
    let query = this.db
      .selectFrom("runs")
      .select("id")
      .orderBy("created_at", "desc")
      .orderBy("id", "desc")
      .limit(limit);
    if (repository) query = query.where("repository", "=", repository);
    if (states) query = query.where("state", "in", states);
    // PostgreSQL cannot read JSON that holds a NUL. A quote within text is escaped, so only the key itself matches.
    if (kind) query = query.where("record", "like", `%"kind":"${kind}"%`);
    if (!includeArchived) query = query.where("archived_at", "is", null);
    if (before) {
      const { created_at } = (await this.get(before)).run;
      query = query.where((where) => where(where.refTuple("created_at", "id"), "<", where.tuple(created_at, before)));
    }
    return this.load((await query.execute()).map(({ id }) => id));
  }

  /** The checkouts that have runs. */
  async repositories(): Promise<string[]> {
    const rows = await this.db.selectFrom("runs").select("repository").distinct().orderBy("repository").execute();
    return rows.map(({ repository }) => repository);
  }

  countByState(): Promise<{ state: string; count: number }[]> {
    return this.db
      .selectFrom("runs")
      .select(({ fn }) => ["state", fn.countAll<number>().as("count")])
      .groupBy("state")
      .execute();
  }

  async versionOf(id: string): Promise<number | undefined> {
    return (await this.db.selectFrom("runs").select("version").where("id", "=", id).executeTakeFirst())?.version;
  }

  events(id: string, after = 0): Promise<RunEvent[]> {
    return readEvents(this.db, id, after);
  }

  private newest(repository?: string): Promise<{ id: string }[]> {
    const query = this.db.selectFrom("runs").select("id").orderBy("created_at", "desc").orderBy("id", "desc").limit(1);
    return (repository ? query.where("repository", "=", repository) : query).execute();
  }

  /** As a range of IDs, since `like` would read every run. */
  private async startingWith(prefix: string): Promise<{ id: string }[]> {
    if (!/^[0-9a-f]+$/.test(prefix)) return [];
    const query = this.db.selectFrom("runs").select("id").limit(2);
    return query.where("id", ">=", prefix).where("id", "<", `${prefix}g`).execute();
  }

  /** One statement, so that a run and its attempts are of the same moment. */
  private async load(ids: readonly string[]): Promise<StoredRun[]> {
    if (ids.length === 0) return [];
    const rows = await this.db
      .selectFrom("runs")
      .leftJoin("attempts", "attempts.run_id", "runs.id")
      .select(["runs.id", "runs.record as run", "attempts.record as attempt"])
      .where("runs.id", "in", ids)
      .orderBy("attempts.number")
      .execute();
    const byId = groupBy(rows, ({ id }) => id);
    return ids.flatMap((id) => {
      const own = byId.get(id) ?? [];
      const attempts = own.flatMap(({ attempt }) =>
        attempt ? [parseRecord<Attempt>(attempt, `An attempt of run ${id}`)] : [],
      );
      return own[0] ? [{ run: parseRecord<Run>(own[0].run, `The record of run ${id}`), attempts }] : [];
    });
  }
}
