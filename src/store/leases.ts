import { randomUUID } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { sql } from "kysely";
import { once } from "../core/collections.js";
import { UserError } from "../core/errors.js";
import { isAlive } from "../git/temporary.js";
import type { Database, Engine } from "./schema.js";

const RENEWALS_PER_LEASE = 6;

/** Proof that a write comes from the lease's present holder. */
export interface Fence {
  name: string;
  token: string;
}

export interface Lease extends Fence, AsyncDisposable {
  /** Aborts with `LeaseLost` if another process takes over. */
  signal: AbortSignal;
}

export const leaseOfRun = (id: string): string => `run ${id}`;
export const leaseOfCheckout = (root: string): string => `checkout ${root}`;

class LeaseLost extends UserError {
  constructor(name: string) {
    super(
      "lease-lost",
      `Another process has taken over ${name}.`,
      "Nothing is lost. `repopilot list` shows how it goes on.",
    );
  }
}

/** Process IDs mean the same only within one boot of one machine, and one PID namespace. Machines may share a name. */
const thisHost = once(() => {
  if (process.platform !== "linux") return hostname();
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return `${hostname()} ${boot} ${readlinkSync("/proc/self/ns/pid")}`;
});

const hasDied = ({ host, pid }: { host: string; pid: number }) => host === thisHost() && !isAlive(pid);

/** The database's clock, as ISO text. Machines that share a store need not agree on the time. */
function clock(engine: Engine, laterMs = 0) {
  const later = `${laterMs / 1000} seconds`;
  return engine === "sqlite"
    ? sql<string>`strftime('%Y-%m-%dT%H:%M:%fZ', 'now', ${later})`
    : sql<string>`to_char((clock_timestamp() + ${later}::interval) at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

export class Leases {
  private readonly lapStarts = new WeakMap<Fence, number>();

  constructor(
    private readonly db: Database,
    private readonly engine: Engine,
    readonly lengthMs: number,
  ) {}

  /** Undefined while another holder is alive. The lease renews itself until it is disposed of. */
  async acquire(name: string): Promise<Lease | undefined> {
    const [held] = await this.unexpired().where("name", "=", name).execute();
    if (held && !hasDied(held)) return undefined;
    const expires_at = clock(this.engine, this.lengthMs);
    const mine = { token: randomUUID(), host: thisHost(), pid: process.pid, expires_at };
    const won = await this.db
      .insertInto("leases")
      .values({ name, ...mine })
      .onConflict((conflict) =>
        conflict
          .column("name")
          .doUpdateSet(mine)
          .where((where) =>
            where("leases.expires_at", "<=", clock(this.engine)).or("leases.token", "=", held?.token ?? ""),
          ),
      )
      .returning("token")
      .executeTakeFirst();
    const lease = won && this.keep({ name, token: won.token });
    if (lease) this.lap(lease);
    return lease;
  }

  /** Whether `acquire` would refuse it now. */
  async isHeld(name: string): Promise<boolean> {
    const [held] = await this.unexpired().where("name", "=", name).execute();
    return held !== undefined && !hasDied(held);
  }

  async heldNames(prefix: string): Promise<string[]> {
    const rows = await this.unexpired().where("name", "like", `${prefix}%`).execute();
    return rows.filter((row) => !hasDied(row)).map(({ name }) => name);
  }

  /** Renews a lease. In a transaction this also locks its row, so no takeover can slip in before the commit. */
  async hold({ name, token }: Fence, db = this.db): Promise<void> {
    const { numUpdatedRows } = await db
      .updateTable("leases")
      .set({ expires_at: clock(this.engine, this.lengthMs) })
      .where("name", "=", name)
      .where("token", "=", token)
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n) throw new LeaseLost(name);
  }

  /** The seconds since the lease was acquired, or since the last call. */
  lap(fence: Fence): number | undefined {
    const start = this.lapStarts.get(fence);
    this.lapStarts.set(fence, performance.now());
    return start && Math.round(performance.now() - start) / 1000;
  }

  private unexpired() {
    return this.db.selectFrom("leases").selectAll().where("expires_at", ">", clock(this.engine));
  }

  private keep(fence: Fence): Lease {
    const lost = new AbortController();
    // A renewal that fails for another reason is tried again; the fence still guards every write.
    const renew = () => this.hold(fence).catch((error) => error instanceof LeaseLost && lost.abort(error));
    const timer = setInterval(renew, this.lengthMs / RENEWALS_PER_LEASE).unref();
    const release = this.db.deleteFrom("leases").where("name", "=", fence.name).where("token", "=", fence.token);
    return {
      ...fence,
      signal: lost.signal,
      async [Symbol.asyncDispose]() {
        clearInterval(timer);
        // One that cannot be released expires, and the work that it guarded still stands.
        await release.execute().catch(() => {});
      },
    };
  }
}
