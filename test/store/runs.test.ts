import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { sql } from "kysely";
import { describe, expect, test, vi } from "vitest";
import { ENGINES } from "../support/databases.js";
import { attemptOf, change, freshStore, SPEC } from "./support.js";

const SEEDED = { seed: 9, numRuns: 25 };
const oddText = fc.string({
  unit: fc.oneof(fc.constantFrom("\0", "\ud800", "'", '"', "\\", "%", "$1", "\r\n"), fc.string({ unit: "binary" })),
});

describe.for(ENGINES)("on %s", (engine) => {
  test("a change, its attempts and its event are written together or not at all", async (context) => {
    const { store } = await freshStore(context, engine);
    const stored = await store.runs.create(SPEC);
    const unwritable = { type: null, data: {} };

    const update = { changes: { state: "FAILED" }, attempts: [attemptOf(1)], event: unwritable };
    await expect(store.runs.update(stored, update)).rejects.toThrow(/null/i);

    expect(await store.runs.getChecked(stored.run.id)).toMatchObject({ ...stored, events: [{ type: "created" }] });
  });

  test("of simultaneous changes to one version, exactly one wins", async (context) => {
    const { store } = await freshStore(context, engine);
    const stored = await store.runs.create(SPEC);

    const states = ["FAST_TESTS", "REJECTED", "CANCELLED", "FAILED"];
    const results = await Promise.allSettled(states.map((state) => store.runs.update(stored, change({ state }))));

    expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(3).fill("run-changed"));
    const { run, events } = await store.runs.getChecked(stored.run.id);
    expect([run.state, events.length]).toEqual([results.find(({ value }) => value).value.run.state, 2]);
  });

  test("any series of changes, with any text, reads back the same under a whole chain", async (context) => {
    const { store } = await freshStore(context, engine);
    const steps = fc.array(fc.tuple(oddText, fc.option(fc.integer({ min: 1, max: 12 }))), { maxLength: 6 });
    const property = fc.asyncProperty(oddText, steps, async (task, series) => {
      let stored = await store.runs.create({ ...SPEC, task, repository: task });
      for (const [text, number] of series) {
        const attempts = number ? [attemptOf(number, { summary: text })] : [];
        const event = { type: "noted", data: { [text]: text } };
        stored = await store.runs.update(stored, { changes: { stop_reason: text || undefined }, attempts, event });
      }
      const { events, ...read } = await store.runs.getChecked(stored.run.id);
      expect(read).toEqual(stored);
      expect(events.slice(1).map(({ data }, index) => data[series[index][0]])).toEqual(series.map(([text]) => text));
    });
    await fc.assert(property, SEEDED);
  });

  test("a changed, missing or older record is named", async (context) => {
    const { store } = await freshStore(context, engine);
    const edit = (table, column, from, to) => (id) =>
      sql`update ${sql.table(table)} set ${sql.ref(column)} = replace(${sql.ref(column)}, ${from}, ${to})
        where ${sql.ref(table === "runs" ? "id" : "run_id")} = ${id}`;
    const cases = [
      ["The run's record", edit("runs", "record", "FAILED", "READY_FOR_HUMAN_REVIEW")],
      ["The record", edit("runs", "record", "{", "")],
      [
        "The run's record",
        (id, older) => sql`update runs set record = ${JSON.stringify(older)}, version = 2 where id = ${id}`,
      ],
      ["Attempt 1", edit("attempts", "record", "FAIL", "PASS")],
      ["Attempt 1", (id) => sql`delete from attempts where run_id = ${id}`],
      ["Attempt 2", (id) => sql`insert into attempts values (${id}, 2, ${JSON.stringify(attemptOf(2))})`],
      ["Event 2", edit("events", "type", "changed", "approved")],
      ["Event 1", edit("events", "data", "{", "")],
      ["Event 2", (id) => sql`delete from events where run_id = ${id} and seq = 2`],
      ["Event 3", (id) => sql`delete from events where run_id = ${id} and seq = 3`],
    ];
    for (const [named, tamper] of cases) {
      const attempts = [attemptOf(1, { verdict: "FAIL" })];
      const older = await store.runs.update(await store.runs.create(SPEC), change({}, { attempts }));
      const { id } = (await store.runs.update(older, change({ state: "FAILED" }))).run;
      await tamper(id, older.run).execute(store.db);
      await expect(store.runs.getChecked(id)).rejects.toMatchObject({
        code: "record-changed",
        message: expect.stringContaining(`${named} of run ${id}`),
      });
    }
  });

  test("a run that is being written is never taken for a changed one", async (context) => {
    const { store } = await freshStore(context, engine);
    let stored = await store.runs.create(SPEC);
    const writing = (async () => {
      while (stored.run.version < 40) stored = await store.runs.update(stored, change());
    })();
    while (stored.run.version < 40) {
      const { run, events } = await store.runs.getChecked(stored.run.id);
      expect(events).toHaveLength(run.version);
    }
    await writing;
  });

  test("pages of any size give every matching run once, newest first, even when times tie", async (context) => {
    const { store } = await freshStore(context, engine);
    vi.useFakeTimers({ toFake: ["Date"] });
    context.onTestFinished(() => vi.useRealTimers());
    const all = [];
    for (let index = 0; index < 24; index++) {
      vi.setSystemTime(Date.UTC(2030, 0, 1 + Math.floor(index / 5)));
      const created = await store.runs.create({
        ...SPEC,
        kind: index % 5 ? "verify" : "do",
        task: '\0"kind":"do"',
        repository: index % 2 ? "/a" : "/b",
      });
      const changes = { state: index % 3 ? "FAILED" : "PLANNED", archived_at: index % 7 ? undefined : "2031" };
      all.push((await store.runs.update(created, change(changes, { attempts: [attemptOf(1), attemptOf(2)] }))).run);
    }
    all.sort((a, b) => (a.created_at + a.id < b.created_at + b.id ? 1 : -1));
    const filters = fc.record(
      {
        repository: fc.constantFrom("/a", "/b"),
        states: fc.subarray(["FAILED", "PLANNED"]),
        kind: fc.constantFrom("do", "verify"),
        includeArchived: fc.boolean(),
        limit: fc.integer({ min: 1, max: 9 }),
      },
      { requiredKeys: ["limit"] },
    );
    const property = fc.asyncProperty(filters, async (filter) => {
      const seen = [];
      for (let page = await store.runs.list(filter); page.length > 0; ) {
        expect(page.length).toBeLessThanOrEqual(filter.limit);
        seen.push(...page.map(({ run }) => run.id));
        page = await store.runs.list({ ...filter, before: seen.at(-1) });
      }
      const { repository, states, kind, includeArchived } = filter;
      const matching = all.filter(
        ({ spec, state, archived_at }) =>
          spec.repository === (repository ?? spec.repository) &&
          spec.kind === (kind ?? spec.kind) &&
          (states?.includes(state) ?? true) &&
          (includeArchived || !archived_at),
      );
      expect(seen).toEqual(matching.map(({ id }) => id));
    });
    await fc.assert(property, SEEDED);
    expect(await store.runs.resolve("LAST")).toBe(all[0].id);
  });

  test("a run is found by the start of its ID, and odd names find nothing", async (context) => {
    const { store } = await freshStore(context, engine);
    const ids = [];
    // Two of any seventeen start with the same digit.
    while (ids.length < 17) ids.push((await store.runs.create(SPEC)).run.id);
    const shared = ids.find((id, index) => ids.findIndex((other) => other[0] === id[0]) !== index)[0];

    expect(await store.runs.resolve(ids[0].slice(0, 10).toUpperCase())).toBe(ids[0]);
    await expect(store.runs.resolve(shared)).rejects.toMatchObject({ code: "ambiguous-run" });
    for (const name of ["", "%", "_", `${ids[0]}\0`, "' or 1=1 --"]) {
      await expect(store.runs.resolve(name)).rejects.toMatchObject({ code: "unknown-run" });
      await expect(store.runs.get(name)).rejects.toMatchObject({ code: "unknown-run" });
    }
    expect(await store.runs.list({ repository: "/cart\0", limit: 1 })).toEqual([]);
    expect(await store.runs.events(ids[0], 2 ** 40)).toEqual([]);
  });

  test("blobs keep any bytes, and notes any value under any key", async (context) => {
    const { store } = await freshStore(context, engine);
    const property = fc.asyncProperty(fc.uint8Array(), oddText, oddText, async (bytes, key, text) => {
      expect(await store.blobs.get(await store.blobs.put(bytes))).toEqual(Buffer.from(bytes));
      await store.notes.set("topic", key, { text });
      expect(await store.notes.get("topic", key)).toEqual({ text });
      await store.notes.delete("topic", key);
      expect(await store.notes.all("topic")).toEqual(new Map());
    });
    await fc.assert(property, SEEDED);
  });

  test("a changed blob is refused, and storing it again mends it", async (context) => {
    const { store } = await freshStore(context, engine);
    const hash = await store.blobs.putJson("FAIL");
    for (const content of [gzipSync('"PASS"'), Buffer.from("not gzip")]) {
      await store.db.updateTable("blobs").set({ content }).execute();
      await expect(store.blobs.get(hash)).rejects.toMatchObject({ code: "record-changed" });
    }
    expect(await store.blobs.getJson(await store.blobs.putJson("FAIL"))).toBe("FAIL");
  });
});
