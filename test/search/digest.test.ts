import fc from "fast-check";
import { expect, test } from "vitest";
import { chunkingOf } from "../../src/search/chunks.js";
import { digestOf } from "../../src/search/digest.js";
import { countHolders, eachPosting, hasPair, holds, postingsOf } from "../../src/search/postings.js";
import { inNewThread, inThisThread } from "../../src/search/readers.js";
import { identifierOf, nameTerm, pairOf, spellingsIn, termsIn } from "../../src/search/terms.js";

function postingsFor(postings, term) {
  const found = [];
  eachPosting(postings, term, (document, count) => found.push([document, count]));
  return found;
}

test("postings give back how often each document holds each term", () => {
  const term = fc.constantFrom(0, 1, 2 ** 12, 2 ** 31, 2 ** 32 - 2, 2 ** 32 - 1);
  const property = fc.property(
    fc.array(fc.array(term, { maxLength: 30 }), { maxLength: 60, size: "max" }),
    term,
    (documents, sought) => {
      const counts = documents.map((terms, at) => [at, terms.filter((each) => each === sought).length]);
      const [postings, held] = [postingsOf(documents), counts.filter(([, count]) => count > 0)];
      expect(postingsFor(postings, sought)).toEqual(held);
      expect([countHolders(postings, sought), holds(postings, sought)]).toEqual([held.length, held.length > 0]);
    },
  );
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
    const { chunks, postings } = await chunkingOf(Buffer.from(text), "python");
    for (const row of lines.keys()) {
      const holders = postingsFor(postings, termsIn(`mark${row}`).at(-1)).map(([at]) => chunks[at]);
      expect(holders.map(({ first_line, end_line }) => first_line <= row + 1 && row < end_line)).toEqual([true]);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
});

test("code nested too deeply to outline is still chunked", async () => {
  const text = `use ${"a::{\n".repeat(20_000)}b${"}".repeat(20_000)};`;

  expect((await chunkingOf(Buffer.from(text), "rust")).chunks[0]).toMatchObject({ kind: "code", start_line: 1 });
});

test("a digest holds the terms and phrases that a query would read from the same text", () => {
  const pieces = ["parseHTTP", "_", "x", "2", "é", "總額", "—", "😀", " ", ".", "\n", "\r\n", "a".repeat(50)];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: "max" }).map((parts) => parts.join(""));
  const property = fc.property(texts, (text) => {
    const { postings, pairs } = digestOf(Buffer.from(text), undefined);
    const words = spellingsIn(text).flatMap((spelling) => identifierOf(spelling).words);

    expect(postings).toEqual(postingsOf([termsIn(text)]));
    expect(words.slice(1).filter((word, at) => !hasPair(pairs, pairOf(words[at], word)))).toEqual([]);
  });
  fc.assert(property, { seed: 4 });
});

test("each declaration starts a section, also after a byte order mark", () => {
  const { postings } = digestOf(Buffer.from("\ufeffLIMIT = 1\r\ndef send():\r\n    return LIMIT\r\n"), "python");

  expect(["LIMIT", "send"].map((name) => postingsFor(postings, nameTerm(name)))).toEqual([[[0, 1]], [[1, 1]]]);
});

test.for(["digest", "chunking"])("another thread gives the same %s", async (kind) => {
  const blobs = [{ bytes: Buffer.from("import os\ndef send(): pass\n"), language: "python" }];
  await using thread = inNewThread();

  expect(await thread.read(kind, blobs)).toEqual(await inThisThread().read(kind, blobs));
});
