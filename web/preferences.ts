// What the browser remembers. Unlike a cookie, local storage is never sent to another port of the same host.
import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

type Key = "token" | "theme" | "layout" | "repository";

export const recall = (key: Key): string | null => localStorage.getItem(`repopilot.${key}`);

export function remember(key: Key, value: string): void {
  localStorage.setItem(`repopilot.${key}`, value);
  for (const listener of listeners) listener();
}

export function useRemembered(key: Key): string | null {
  return useSyncExternalStore(subscribe, () => recall(key));
}

export function useMedia(query: string): boolean {
  const watch = (listener: () => void) => {
    const list = matchMedia(query);
    list.addEventListener("change", listener);
    return () => list.removeEventListener("change", listener);
  };
  return useSyncExternalStore(watch, () => matchMedia(query).matches);
}
