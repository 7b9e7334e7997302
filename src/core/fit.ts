// Keeps a list small enough for a model to read.

/** Claude Code shows its model only the start of a reply of 50,000 characters or more. */
export const MAX_REPLY_BYTES = 49_000;
/** Left for the fields around a list. */
const ENVELOPE_BYTES = 4000;

export const jsonBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** The start of a text, never ending in half a character. */
export function head(text: string, most: number): string {
  return text.length <= most ? text : text.slice(0, most).replace(/[\ud800-\udbff]$/, "");
}

/** The largest number up to `most` that fits, or 0. Whatever is below one that fits must fit too. */
export function largestThatFits(most: number, fits: (size: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

const fits = (items: readonly unknown[]) => jsonBytes(items) <= MAX_REPLY_BYTES - ENVELOPE_BYTES;

/** As many of the first items as fit. */
export function fitItems<T>(items: readonly T[]): T[] {
  return items.slice(
    0,
    largestThatFits(items.length, (count) => fits(items.slice(0, count))),
  );
}

/** Cuts the longest texts first, all to one length. Items go only if the list is too large with no text at all. */
export function fitTexts<T, R>(items: readonly T[], cut: (item: T, most: number) => R, longest = MAX_REPLY_BYTES): R[] {
  const cutTo = (most: number) => items.map((item) => cut(item, most));
  return fitItems(cutTo(largestThatFits(longest, (most) => fits(cutTo(most)))));
}
