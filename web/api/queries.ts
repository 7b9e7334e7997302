import { QueryClient, useQuery } from "@tanstack/react-query";
import { EventSource } from "eventsource";
import { useEffect, useState } from "react";
import { authorization, get, parse, request } from "./client.js";
import type { Attempt, Offers, Repository, Run, RunEvent, RunPage, ServerGrants } from "./types.js";

export const LIVE = { refetchInterval: 2000 };

// The server is usually on this machine, so being offline says nothing about reaching it.
export const client = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

const pathQuery = <T>(path: string) => ({ queryKey: path.split("/").slice(1), queryFn: () => get<T>(path) });

export const useGrants = () => useQuery(pathQuery<ServerGrants>("/grants"));
export const useRepositories = () => useQuery(pathQuery<{ repositories: Repository[] }>("/repositories?limit=200"));
export const useRuns = (filter: string) => useQuery({ ...pathQuery<RunPage>(`/runs?${filter}`), ...LIVE });
export const useRun = (id: string) => useQuery({ ...pathQuery<Run>(`/runs/${id}`), ...LIVE });
export const useOffers = (id: string) => useQuery({ ...pathQuery<Offers>(`/runs/${id}/actions`), ...LIVE });

export const refreshRun = (id: string) => client.invalidateQueries({ queryKey: ["runs", id] });
export const refreshRepositories = () => client.invalidateQueries({ queryKey: ["repositories?limit=200"] });

/** Patches and evidence are named by their hashes, so they are fetched once. */
export function useEvidence<T>({ run_id, number, evidence_sha256 }: Attempt, part: "tests" | "logs") {
  const queryFn = () => get<T>(`/runs/${run_id}/${part}?attempt=${number}`);
  return useQuery({ queryKey: [part, run_id, number, evidence_sha256], queryFn, staleTime: Infinity });
}

export function useDiff({ run_id, number, patch_sha256 }: Attempt) {
  const queryFn = async () => {
    const file = await (await request(`/runs/${run_id}/diff?attempt=${number}`)).blob();
    return { file, text: await file.text() };
  };
  return useQuery({ queryKey: ["diff", patch_sha256], queryFn, staleTime: Infinity });
}

/** A browser has only six connections to a server, so a hidden tab gives its own up. */
export function useEvents(id: string): { events: RunEvent[]; progress: string } {
  const [events, setEvents] = useState<RunEvent[]>([]);
  const [progress, setProgress] = useState("");
  useEffect(() => {
    let source: EventSource | undefined;
    const connect = () => {
      source?.close();
      if (document.hidden) return;
      source = new EventSource(`/runs/${id}/events`, {
        fetch: (url, init) => fetch(url, { ...init, headers: { ...init.headers, ...authorization() } }),
      });
      source.addEventListener("progress", ({ data }) => setProgress(parse<{ message: string }>(data).message));
      source.addEventListener("message", ({ data }) => {
        const event = parse<RunEvent>(data);
        setEvents((known) => (event.seq > (known.at(-1)?.seq ?? 0) ? [...known, event] : known));
      });
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      source?.close();
      document.removeEventListener("visibilitychange", connect);
    };
  }, [id]);
  useEffect(() => {
    if (events.length > 0) refreshRun(id);
  }, [id, events]);
  return { events, progress };
}
