// A patch as the page reads it: its files, and everything that is said about it.
import { skipToken, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { request } from "../api/client.js";
import type { Attempt } from "../api/types.js";
import { textOf } from "./bytes.js";
import { filesOf } from "./files.js";
import { type Judged, remarksOf } from "./remarks.js";

export interface PatchSource {
  /** Short, and unique among the patches on a page. */
  name: string;
  url: string;
  judged: Judged;
}

export function sourceOf(attempt: Attempt): PatchSource {
  const { run_id, number } = attempt;
  return { name: `${run_id.slice(0, 8)}-${number}`, url: `/runs/${run_id}/diff?attempt=${number}`, judged: attempt };
}

async function fetchDiff(url: string) {
  const file = await (await request(url)).blob();
  const text = textOf(new Uint8Array(await file.arrayBuffer()));
  return { file, text, files: filesOf(text) };
}

export function useDiff(url: string | undefined) {
  const queryFn = url ? () => fetchDiff(url) : skipToken;
  // Lines refer to each other, which a comparison with earlier data would follow for ever.
  return useQuery({ queryKey: ["diff", url], queryFn, staleTime: Infinity, structuralSharing: false });
}

export function useReading({ name, url, judged }: PatchSource) {
  const query = useDiff(url);
  const files = query.data?.files;
  return { name, query, files, remarks: useMemo(() => remarksOf(name, judged, files), [name, judged, files]) };
}

export type Reading = ReturnType<typeof useReading>;
