import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { SuiteQueue } from "../../src/proof/suite-queue.js";

test("suites start in turn: one for each core, then when one ends or fails, or when a core is idle", async () => {
  const [started, looks] = [[], []];
  const queue = new SuiteQueue(2, () => new Promise((resolve) => looks.push(resolve)));
  const runs = [0, 1, 2, 3, 4].map(() =>
    queue.run(() => new Promise((resolve, reject) => started.push({ resolve, reject }))).catch(() => "failed"),
  );
  const startedAfter = async (event) => {
    event();
    await tick();
    return started.length;
  };

  expect(await startedAfter(() => {})).toBe(2);
  expect(await startedAfter(() => looks.at(-1)(false))).toBe(2);
  expect(await startedAfter(() => started[0].reject(new Error("cut off")))).toBe(3);
  expect(await startedAfter(() => looks.at(-1)(true))).toBe(4);
  expect(await startedAfter(() => started[1].resolve("done"))).toBe(4);
  expect(await startedAfter(() => started[2].resolve("done"))).toBe(5);
  expect(await Promise.all(runs.slice(0, 3))).toEqual(["failed", "done", "done"]);
});
