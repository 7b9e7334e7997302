import { describe, expect, test } from "vitest";
import { Store } from "../../src/store/store.js";
import { ENGINES, freshDatabase } from "../support/databases.js";

describe.for(ENGINES)("on %s", (engine) => {
  test("a store keeps what it was given", async (context) => {
    const location = await freshDatabase(context, engine);
    await using store = await Store.open(location);
    await using fence = await store.leases.acquire("x");
    expect(await store.leases.acquire("x")).toBeUndefined();
    const run = await store.runs.create({ repository: "/r", base: { commit: "a" } });
    await store.runs.update(run, { changes: {}, event: { type: "x", data: {} }, fence });
    await using again = await Store.open(location);
    expect((await again.runs.getChecked(run.run.id)).run.version).toBe(2);
    expect(await again.blobs.getJson(await store.blobs.putJson([1]))).toEqual([1]);
  });
});
