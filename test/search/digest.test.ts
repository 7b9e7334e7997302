import fc from "fast-check";
import { expect, test } from "vitest";
import { digestOf } from "../../src/search/digest.js";
import { eachPosting, postingsOf } from "../../src/search/postings.js";
import { termsIn } from "../../src/search/terms.js";

function postingsFor(postings, term) {
  const found = [];
  eachPosting(postings, term, (document, count) => found.push([document, count]));
  return found;
}

test("postings give back how often each document holds each term", () => {
  const term = fc.constantFrom(0, 1, 2 ** 31, 2 ** 32 - 2, 2 ** 32 - 1);
  const property = fc.property(fc.array(fc.array(term)), term, (documents, sought) => {
    const counts = documents.map((terms, at) => [at, terms.filter((each) => each === sought).length]);
    expect(postingsFor(postingsOf(documents), sought)).toEqual(counts.filter(([, count]) => count > 0));
  });
  fc.assert(property, { seed: 4 });
});

test("a count too large to hold does not spill into the next document", () => {
  expect(postingsFor(postingsOf([Array(1000).fill(7), []]), 7)).toEqual([[0, 255]]);
});

test("a name gives the same terms in every spelling", () => {
  for (const spelling of ["parse_http_headers", "ParseHTTPHeaders", "PARSE_HTTP_HEADER"]) {
    expect(termsIn(spelling)).toEqual(termsIn("parseHttpHeader"));
  }
});

test("every word of a file is in exactly one chunk, whose lines hold it", async () => {
  const shapes = fc.constantFrom(
    "def f():",
    "class C:",
    "    def g(self):",
    "    pass",
    "        pass",
    "x = (",
    "",
    "# c",
  );
  const property = fc.asyncProperty(fc.array(shapes, { maxLength: 120, size: "max" }), async (lines) => {
    const text = lines.map((line, row) => `${line} # mark${row}`).join("\n");
    const { chunks, postings } = await digestOf(Buffer.from(text), "python");
    for (const row of lines.keys()) {
      const holders = postingsFor(postings, termsIn(`mark${row}`).at(-1)).map(([at]) => chunks[at]);
      expect(holders.map(({ first_line, end_line }) => first_line <= row + 1 && row < end_line)).toEqual([true]);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
});

test("code nested too deeply to outline is still chunked", async () => {
  const text = `use ${"a::{\n".repeat(20_000)}b${"}".repeat(20_000)};`;

  expect((await digestOf(Buffer.from(text), "rust")).chunks[0]).toMatchObject({ kind: "code", start_line: 1 });
});
