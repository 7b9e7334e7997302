import { randomUUID } from "node:crypto";
import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { once } from "../core/collections.js";
import { isAlive } from "../git/temporary.js";
import { type Database, now } from "./schema.js";

const LEASE_MS = 30_000;

/** Proof that a write comes from the lease's present holder. */
export interface Fence {
  name: string;
  token: string;
}

export interface Lease extends Fence, AsyncDisposable {
  /** Aborts with `LeaseLost` if another process takes over. */
  signal: AbortSignal;
}

export class LeaseLost extends Error {
  constructor(name: string) {
    super(`Another process has taken over ${name}.`);
  }
}

/** Process IDs mean the same only within one machine and one PID namespace. */
const thisHost = once(() => `${hostname()} ${process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : ""}`);

const expiry = () => new Date(Date.now() + LEASE_MS).toISOString();

/** Renews a lease. In a transaction this also locks its row, so no takeover can slip in before the commit. */
export async function holdFence(db: Database, { name, token }: Fence): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("leases")
    .set({ expires_at: expiry() })
    .where("name", "=", name)
    .where("token", "=", token)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) throw new LeaseLost(name);
}

export class Leases {
  constructor(private readonly db: Database) {}

  /** Undefined while another holder is alive. The lease renews itself until it is disposed of. */
  async acquire(name: string): Promise<Lease | undefined> {
    const held = await this.db.selectFrom("leases").selectAll().where("name", "=", name).executeTakeFirst();
    if (held && held.expires_at > now() && (held.host !== thisHost() || isAlive(held.pid))) return undefined;
    const mine = { token: randomUUID(), host: thisHost(), pid: process.pid, expires_at: expiry() };
    const won = await this.db
      .insertInto("leases")
      .values({ name, ...mine })
      .onConflict((conflict) =>
        conflict
          .column("name")
          .doUpdateSet(mine)
          .where("leases.token", "=", held?.token ?? "")
          .where("leases.expires_at", "=", held?.expires_at ?? ""),
      )
      .returning("token")
      .executeTakeFirst();
    return won && this.keep({ name, token: won.token });
  }

  private keep(fence: Fence): Lease {
    const lost = new AbortController();
    // A renewal that fails for another reason is tried again; the fence still guards every write.
    const renew = () => holdFence(this.db, fence).catch((error) => error instanceof LeaseLost && lost.abort(error));
    const timer = setInterval(renew, LEASE_MS / 6).unref();
    return {
      ...fence,
      signal: lost.signal,
      [Symbol.asyncDispose]: async () => {
        clearInterval(timer);
        await this.db.deleteFrom("leases").where("name", "=", fence.name).where("token", "=", fence.token).execute();
      },
    };
  }
}
