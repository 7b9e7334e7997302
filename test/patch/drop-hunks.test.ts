import fc from "fast-check";
import { expect, test } from "vitest";
import { dropHunks } from "../../src/patch/drop-hunks.js";
import { tempRepo } from "../support/repo.js";

function applied(repo, patch, path) {
  repo.git("apply", repo.save("rest.patch", patch));
  const text = repo.read(path);
  repo.git("reset", "--quiet", "--hard");
  return text;
}

test("the hunks that are kept land in their own places, however alike those look", async () => {
  const file = (counts) =>
    counts.map((count) => `${"same\n".repeat(4)}${"new\n".repeat(count)}${"gap\n".repeat(4)}`).join("");
  await using repo = tempRepo({ "a.txt": file([0, 0, 0, 0]) });
  const places = fc.array(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.boolean()), { minLength: 4, maxLength: 4 });
  const holds = fc.property(places, (given) => {
    fc.pre(given.some(([, isKept]) => isKept));
    const patch = repo.patch({ "a.txt": file(given.map(([count]) => count)) });
    fc.pre(patch.toString().split("\n@@ ").length === 5);
    const drop = given.flatMap(([, isKept], hunk) => (isKept ? [] : { file: 0, hunk }));
    expect(applied(repo, dropHunks(patch, drop), "a.txt")).toBe(
      file(given.map(([count, isKept]) => (isKept ? count : 0))),
    );
  });
  fc.assert(holds, { seed: 1, numRuns: 15 });
});

test("a rename outlasts its hunks, other bytes are kept, and a hunk that is not there is refused", async () => {
  const text = "a\nb\nc\nd\ne\nf\n";
  await using repo = tempRepo({ "old.txt": text });
  const patch = repo.patch({
    "latin.txt": Buffer.from("é\r\n", "latin1"),
    "logo.png": Buffer.from([0, 1]),
    "new.txt": `${text}g\n`,
    "old.txt": null,
  });
  const rest = dropHunks(patch, [{ file: 1 }, { file: 2, hunk: 0 }]);
  expect([rest.includes(Buffer.from("+é\r\n", "latin1")), rest.includes("logo.png")]).toEqual([true, false]);
  expect(applied(repo, rest, "new.txt")).toBe(text);
  expect(() => dropHunks(patch, [{ file: 1, hunk: 0 }])).toThrow("no hunk 0 in file 1");
  expect(() => dropHunks(patch, [{ file: 3 }])).toThrow("no file 3");
  expect(() => dropHunks(patch, [{ file: 0, hunk: 0 }, { file: 1 }, { file: 2 }])).toThrow("Nothing would be left");
});
