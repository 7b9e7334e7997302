// What the routes share.
import { z } from "@hono/zod-openapi";
import { awaitStop } from "../../app/server/following.js";
import { type ServerContext, type ServerRunView, serverRunView } from "../../app/server/use-cases.js";
import { whole } from "../schemas/common.js";

export const RepositoryPath = z.object({ id: z.string().regex(/^[\w-]+$/) });

export const RunPath = z.object({
  id: z
    .string()
    .regex(/^[\w-]+$/)
    .describe("A run's ID, its first characters, or `last`."),
});

export const Wait = z.object({
  wait: whole(0, 3600).default(0).describe("Hold the reply until the run stops, for at most this many seconds."),
});

/** The request's own signal is costly to make, and is needed only by one that waits. */
export async function runAfter(
  { app }: ServerContext,
  name: string,
  wait: number,
  request: Request,
): Promise<ServerRunView> {
  const signal = wait > 0 ? AbortSignal.any([app.signal, request.signal]) : app.signal;
  return serverRunView(await awaitStop({ ...app, signal }, name, wait));
}

export const Paging = {
  limit: whole(1, 200).default(50),
  before: RepositoryPath.shape.id.optional().describe("`next` of the page before."),
};

export const NextPage = z.string().nullable().describe("`before` for the following page. Null on the last.");
