import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { inParallel } from "../../../src/proof/deep/workers.js";

test("every item is started once and in order", async () => {
  const [items, started] = [Array.from({ length: 40 }, (_, index) => index), []];
  await inParallel(items, async (item, index) => {
    started.push([item, index]);
    await setTimeout(200);
  });
  expect(started).toEqual(items.map((item) => [item, item]));
});

test("a failure is reported only once the other work has ended", async () => {
  let open = 0;
  const work = inParallel([60, 0, 30], async (ms) => {
    if (ms === 0) throw new Error("no room");
    open++;
    await setTimeout(ms);
    open--;
  });
  await expect(work).rejects.toThrow("no room");
  expect(open).toBe(0);
});
