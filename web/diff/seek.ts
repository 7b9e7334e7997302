// Going to a note or a comment: now if it is on the page, and otherwise when its part of the diff has been drawn.
import { useEffect, useRef } from "react";
import { keep, useKept } from "../tab-state.js";

export const seek = (id: string) => keep("sought", id);

export const useSought = () => useKept<string | undefined>("sought", undefined)[0];

/** The ref of the element that has this ID. */
export function useSeekable<T extends HTMLElement>(id: string, block: ScrollLogicalPosition) {
  const element = useRef<T>(null);
  const isSought = useSought() === id;
  useEffect(() => {
    if (!isSought) return;
    element.current?.closest("details")?.setAttribute("open", "");
    element.current?.focus();
    element.current?.scrollIntoView({ block });
    keep("sought", undefined);
  }, [isSought, block]);
  return element;
}
