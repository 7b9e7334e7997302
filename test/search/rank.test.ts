import { expect, test } from "vitest";
import { scoreOf, WEIGHTS } from "../../src/search/rank.js";

test.for(Object.keys(WEIGHTS))("on an equal %s signal, source outranks tests, examples and text", (signal) => {
  const score = (role) => scoreOf(role, (name) => Number(name === signal));
  const others = ["test", "aside", "text"].map(score);

  expect(score("source")).toBeGreaterThan(Math.max(...others));
  expect(Math.min(...others)).toBeGreaterThan(0);
});
