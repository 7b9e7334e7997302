import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { deadlineIn } from "../../src/core/deadline.js";

test("a deadline outlives garbage collection", async () => {
  setFlagsFromString("--expose-gc");
  const signal = deadlineIn(0.5, new AbortController().signal, undefined);
  const aborted = once(signal, "abort");
  await setImmediate();
  runInNewContext("gc")();
  await aborted;
  expect(signal.reason.name).toBe("TimeoutError");
}, 20_000);
