// The baseline: BM25 over whole source files, with identifiers split at case changes and underscores.
const K = 1.2;
const B = 0.75;

function countWords(text) {
  const counts = new Map();
  const words = text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const folded = new Map();
  for (const [word, count] of counts) folded.set(word.toLowerCase(), (folded.get(word.toLowerCase()) ?? 0) + count);
  return { counts: folded, length: words.length };
}

/** Returns a function that ranks files by a query. It remembers the blobs of its last call. */
export function plainBm25(trees) {
  let known = new Map();
  return async (files, query) => {
    const unknown = files.map(({ blob }) => blob.oid).filter((oid) => !known.has(oid));
    for (const [at, bytes] of (await trees.readBlobs(unknown)).entries()) {
      known.set(unknown[at], countWords(bytes.toString()));
    }
    known = new Map(files.map(({ blob: { oid } }) => [oid, known.get(oid)]));
    const documents = files.map(({ path, blob }) => ({ path, score: 0, ...known.get(blob.oid) }));
    const average = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
    for (const [word, times] of countWords(query).counts) {
      const holders = documents.filter(({ counts }) => counts.has(word));
      const rarity = Math.log(1 + (documents.length - holders.length + 0.5) / (holders.length + 0.5));
      for (const document of holders) {
        const count = document.counts.get(word);
        document.score += (times * rarity * count) / (count + K * (1 - B + (B * document.length) / average));
      }
    }
    return documents.sort((a, b) => b.score - a.score).map(({ path }) => path);
  };
}
