import { expect, test } from "vitest";
import { removedRequirements } from "../../src/proof/code/removed-requirements.js";

const documented = (text) => `def f():\n    """${text}"""\n    raise ValueError\n`;

test.each([
  ["a docstring's requirement goes", documented("Adds. Must raise for zero."), documented("Adds."), 1],
  ["a comment's requirement goes", "# never log the key\nx = 1\n", "x = 1\n", 1],
  ["it is wrapped anew", documented("Adds. Must raise for zero."), documented("Adds. Must raise\n    for zero."), 0],
  [
    "the sentence beside it changes",
    documented("Adds. Must raise for zero."),
    documented("Sums. Must raise for zero."),
    0,
  ],
  ["code that raises goes", documented("Adds."), 'def f():\n    """Adds."""\n', 0],
])("when %s", async (_, before, after, count) => {
  expect(
    await removedRequirements([{ path: "m.py", oldBytes: Buffer.from(before), newBytes: Buffer.from(after) }]),
  ).toHaveLength(count);
});
