import { QueryClient, type UseMutationOptions, useMutation, useQuery } from "@tanstack/react-query";
import { EventSource } from "eventsource";
import { useEffect, useRef, useState } from "react";
import { hasCode } from "../../src/core/errors.js";
import type { Presence } from "../../src/core/review.js";
import { authorization, get, parse } from "./client.js";
import type { Attempt, Offers, Repository, Run, RunEvent, RunPage, ServerGrants } from "./types.js";

export const LIVE = { refetchInterval: 2000 };

// The server is usually on this machine, so being offline says nothing about reaching it.
export const client = new QueryClient({
  defaultOptions: {
    queries: {
      retry: false,
      networkMode: "always",
      // Going back finds a list as it was left.
      gcTime: 3_600_000,
      refetchInterval: ({ state }) => hasCode(state.error, "offline", "unauthorized") && LIVE.refetchInterval,
    },
    mutations: { networkMode: "always" },
  },
});

const pathQuery = <T>(path: string) => ({ queryKey: path.split("/").slice(1), queryFn: () => get<T>(path) });

/** Also tells whether the server still answers, and takes the token. */
export const useGrants = () => useQuery({ ...pathQuery<ServerGrants>("/grants"), ...LIVE });
export const useRunRepositories = () =>
  useQuery(pathQuery<{ repositories: { id: string; path: string }[] }>("/run-repositories"));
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

/** Asked only of a patch that may have been taken. It reads the checkout, so it is asked seldom. */
export function usePresence({ state, status }: Run, attempt?: Attempt): Presence | undefined {
  const path = `/runs/${attempt?.run_id}/presence?attempt=${attempt?.number}`;
  return useQuery({
    queryKey: [path, state],
    queryFn: () => get<{ presence: Presence }>(path),
    enabled: attempt !== undefined && ["passed", "applied", "undone"].includes(status),
    refetchInterval: 10_000,
  }).data?.presence;
}

/** A change on the server. `isPending` comes a moment after the start, too late to stop a second key press. */
export function useAction<Result, Input = void>(options: UseMutationOptions<Result, Error, Input>) {
  const mutation = useMutation(options);
  const isUnderWay = useRef(false);
  const start = (input: Input) => {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    mutation.mutate(input, { onSettled: () => Object.assign(isUnderWay, { current: false }) });
  };
  return { ...mutation, start };
}

/** A browser has only six connections to a server, so a hidden tab gives its own up. */
export function useEvents(id: string): { events: RunEvent[]; progress: string } {
  const [events, setEvents] = useState<RunEvent[]>([]);
  const [progress, setProgress] = useState("");
  useEffect(() => {
    let source: EventSource | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;
    const connect = () => {
      clearTimeout(retry);
      source?.close();
      if (document.hidden) return;
      source = new EventSource(`/runs/${id}/events`, {
        fetch: (url, init) => fetch(url, { ...init, headers: { ...init.headers, ...authorization() } }),
      });
      // It tries again by itself after a lost connection, and not after an error's reply.
      source.addEventListener("error", () => {
        if (source?.readyState === EventSource.CLOSED) retry = setTimeout(connect, LIVE.refetchInterval);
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
      clearTimeout(retry);
      source?.close();
      document.removeEventListener("visibilitychange", connect);
    };
  }, [id]);
  useEffect(() => {
    if (events.length > 0) refreshRun(id);
  }, [id, events]);
  return { events, progress };
}
