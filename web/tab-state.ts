// What one tab keeps across views and reloads: drafts, filters and the chosen repository. No other tab can change it.
import { useSyncExternalStore } from "react";

const values = new Map<string, unknown>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function kept<T>(key: string): T | undefined {
  if (!values.has(key)) values.set(key, JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined);
  return values.get(key) as T | undefined;
}

/** Undefined forgets the value. */
export function keep(key: string, value: unknown): void {
  values.set(key, value);
  sessionStorage.removeItem(key);
  try {
    if (value !== undefined) sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // A pasted patch can be larger than the storage. It then lasts until the page is loaded again.
  }
  for (const listener of listeners) listener();
}

export function useKept<T>(key: string, initial: T): [T, (value: T | undefined) => void] {
  return [useSyncExternalStore(subscribe, () => kept<T>(key)) ?? initial, (value) => keep(key, value)];
}
