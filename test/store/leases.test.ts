import { describe, expect, test, vi } from "vitest";
import { ENGINES } from "../support/databases.js";
import { change, freshStore, SPEC, startProcess } from "./support.js";

const CALL = { key: "ask", started_at: "2030", cost_usd: 1 };
const expire = (store) => store.db.updateTable("leases").set({ expires_at: "2000" }).execute();

describe.for(ENGINES)("on %s", (engine) => {
  test("of many who ask at once one gets the lease, and it is free again once released", async (context) => {
    const { store } = await freshStore(context, engine);
    const winners = (await Promise.all(Array.from({ length: 8 }, () => store.leases.acquire("it")))).filter(Boolean);
    expect([winners.length, await store.leases.isHeld("it")]).toEqual([1, true]);
    await winners[0][Symbol.asyncDispose]();
    expect(await store.leases.isHeld("it")).toBe(false);
  });

  test("after a takeover the old holder can write nothing, and cannot release the new lease", async (context) => {
    const { store } = await freshStore(context, engine);
    const stored = await store.runs.create(SPEC);
    const old = await store.leases.acquire("it");
    await expire(store);
    await using fence = await store.leases.acquire("it");

    await expect(store.runs.update(stored, change({}, { fence: old }))).rejects.toMatchObject({ code: "lease-lost" });
    await expect(store.calls.save(stored.run.id, CALL, old)).rejects.toMatchObject({ code: "lease-lost" });
    await old[Symbol.asyncDispose]();

    expect(await store.calls.list(stored.run.id)).toEqual([]);
    expect((await store.runs.update(stored, change({}, { fence }))).run.version).toBe(2);
  });

  test("a holder renews by itself, and hears when it has lost the lease", async (context) => {
    const { store } = await freshStore(context, engine, { leaseMs: 1200 });
    await using lease = await store.leases.acquire("it");
    await expire(store);
    await expect.poll(() => store.leases.isHeld("it")).toBe(true);

    await store.db.updateTable("leases").set({ token: "another's" }).execute();
    await expect.poll(() => lease.signal.reason?.code).toBe("lease-lost");
  });

  test("a machine whose clock is wrong takes no live lease", async (context) => {
    const { store } = await freshStore(context, engine);
    await using _lease = await store.leases.acquire("it");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
    context.onTestFinished(() => vi.useRealTimers());
    expect(await store.leases.acquire("it")).toBeUndefined();
  });

  test("a killed holder's lease is free at once on its machine, and only on expiry elsewhere", async (context) => {
    const { store, location } = await freshStore(context, engine);
    const body = `const { leases } = await Store.open(location, { leaseMs: 600_000 });
      await leases.acquire("here");
      await leases.acquire("elsewhere");
      process.kill(process.pid, "SIGKILL");`;
    await startProcess(context, location, body).exitCode;
    await store.db.updateTable("leases").set({ host: "another" }).where("name", "=", "elsewhere").execute();

    await using here = await store.leases.acquire("here");
    expect([here?.name, await store.leases.acquire("elsewhere")]).toEqual(["here", undefined]);
  });

  test("writers that race and are killed lose no acknowledged change, and leave a whole chain", async (context) => {
    const { store, location } = await freshStore(context, engine);
    const { id } = (await store.runs.create(SPEC)).run;
    const body = `const { runs } = await Store.open(location);
      const { writeSync } = await import("node:fs");
      for (const event = { type: "counted", data: { pid: process.pid } }; ; ) {
        const stored = await runs.get("${id}");
        const attempts = [{ number: 1, summary: String(stored.run.version + 1) }];
        await runs.update(stored, { changes: {}, attempts, event }).then(
          ({ run }) => writeSync(1, run.version + " " + process.pid + "\\n"),
          (error) => { if (error.code !== "run-changed") throw error; });
      }`;
    const writers = Array.from({ length: 4 }, () => startProcess(context, location, body));
    await Promise.all(
      writers.map(async ({ child, lines, exitCode }) => {
        await expect.poll(() => lines.length).toBeGreaterThan(15);
        child.kill("SIGKILL");
        await exitCode;
      }),
    );

    const { run, attempts, events } = await store.runs.getChecked(id);
    const written = new Set(events.map(({ seq, data }) => `${seq} ${data.pid}`));
    expect(writers.flatMap(({ lines }) => lines).filter((line) => !written.has(line))).toEqual([]);
    expect(attempts[0].summary).toBe(String(run.version));
  });
});

test("on postgres, a holder frozen inside a transaction loses its locks with its lease", async (context) => {
  const { store, location } = await freshStore(context, "postgres");
  const body = `const store = await Store.open(location, { leaseMs: 2000 });
    const fence = await store.leases.acquire("it");
    await store.db.transaction().execute(async (db) => {
      await store.leases.hold(fence, db);
      await db.insertInto("notes").values({ topic: "late", key: "", value: "1", stored_at: "" }).execute();
      (await import("node:fs")).writeSync(1, "freezing\\n");
      process.kill(process.pid, "SIGSTOP");
    }).catch(({ code }) => console.log(code));
    await store[Symbol.asyncDispose]();`;
  const { child, lines, exitCode } = startProcess(context, location, body);
  await expect.poll(() => lines).toEqual(["freezing"]);

  await expect.poll(() => store.leases.isHeld("it")).toBe(false);
  await using taken = await store.leases.acquire("it");
  child.kill("SIGCONT");
  await exitCode;

  expect([taken?.name, lines[1], (await store.notes.all("late")).size]).toEqual(["it", "store-unavailable", 0]);
});
