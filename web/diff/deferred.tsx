import { type ReactNode, useEffect, useRef, useState } from "react";

export const ROW_HEIGHT = 20;

export function inBlocks<T>(items: readonly T[], size: number): [start: number, items: T[]][] {
  const starts = Array.from({ length: Math.ceil(items.length / size) }, (_, index) => index * size);
  return starts.map((start) => [start, items.slice(start, start + size)]);
}

interface DeferredProps {
  /** About how high it will be, in pixels. */
  height: number;
  isEager: boolean;
  className: string;
  children(): ReactNode;
}

/** Drawn when it comes near the screen, so a long patch opens as quickly as a short one. */
export function Deferred({ height, isEager, className, children }: DeferredProps) {
  const [isDrawn, setDrawn] = useState(isEager);
  if (isEager && !isDrawn) setDrawn(true);
  const space = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const look = (entries: IntersectionObserverEntry[]) =>
      entries.some((entry) => entry.isIntersecting) && setDrawn(true);
    const observer = new IntersectionObserver(look, { rootMargin: "800px" });
    if (space.current) observer.observe(space.current);
    return () => observer.disconnect();
  }, []);
  return isDrawn ? <div className={className}>{children()}</div> : <div ref={space} style={{ height }} />;
}
