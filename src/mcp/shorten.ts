// A verdict can name thousands of tests and files. A model is given the first of each, and told of the rest.
import { head, jsonBytes, largestThatFits, MAX_REPLY_BYTES } from "../core/fit.js";

/** One number sets both cuts: where lists keep n items, texts keep n times this many characters. */
const CHARACTERS_PER_ITEM = 200;
const MOST_ITEMS = MAX_REPLY_BYTES / CHARACTERS_PER_ITEM;

function cut(value: unknown, items: number, path: string, notes: string[]): unknown {
  if (typeof value === "string") {
    const most = items * CHARACTERS_PER_ITEM;
    if (value.length > most) notes.push(`${path} shows the first ${most} of ${value.length} characters.`);
    return head(value, most);
  }
  if (Array.isArray(value)) {
    // The last attempt is the one that counts, so attempts are never dropped.
    const most = path === "attempts" ? value.length : items;
    if (value.length > most) notes.push(`${path} shows the first ${most} of ${value.length}.`);
    return value.slice(0, most).map((item, index) => cut(item, items, `${path}[${index}]`, notes));
  }
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, cut(item, items, path ? `${path}.${key}` : key, notes)]),
  );
}

/** The same shape, with lists and texts cut as little as makes it fit. `whole` says where the rest is. */
export function shortened<T extends object>(result: T, whole: string): T & { notes: string[] } {
  const cutTo = (items: number) => {
    const notes: string[] = [];
    const kept = cut(result, items, "", notes) as T;
    return { ...kept, notes: notes.length > 0 ? [...notes, whole] : [] };
  };
  if (jsonBytes(result) < MAX_REPLY_BYTES - 100) return { ...result, notes: [] };
  return cutTo(largestThatFits(MOST_ITEMS, (items) => jsonBytes(cutTo(items)) <= MAX_REPLY_BYTES) || 1);
}
