import { type OpenAPIHono, z } from "@hono/zod-openapi";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { getEvents } from "../../app/runs/runs.js";
import { watchEvents } from "../../app/server/following.js";
import type { ServerContext } from "../../app/server/use-cases.js";
import { PROBLEMS, whole } from "../schemas/common.js";
import { EventSchema } from "../schemas/evidence.js";
import { RunPath as params } from "./parts.js";

/** Proxies close a connection that is silent for long. */
const HEARTBEAT_MS = 15_000;

async function send(
  { app, background }: ServerContext,
  id: string,
  after: number,
  stream: SSEStreamingApi,
): Promise<void> {
  let [lastProgress, lastBeat] = ["", Date.now()];
  await stream.write("retry: 2000\n\n");
  for await (const events of watchEvents(app, id, after)) {
    if (stream.aborted) return;
    for (const event of events) await stream.writeSSE({ id: String(event.seq), data: JSON.stringify(event) });
    const message = background.progressOf(id) ?? "";
    if (message !== lastProgress) await stream.writeSSE({ event: "progress", data: JSON.stringify({ message }) });
    lastProgress = message;
    if (Date.now() - lastBeat < HEARTBEAT_MS) continue;
    await stream.write(":\n\n");
    lastBeat = Date.now();
  }
}

export function addEventRoutes(api: OpenAPIHono, server: ServerContext): void {
  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/events",
      operationId: "watchEvents",
      summary: "Follow a run's events",
      description:
        "Server-sent events, each with its `seq` as its ID, until the run has an outcome. Messages of the type " +
        "`progress` are not stored. With `Accept: application/json`, the events so far come as one object.",
      tags: ["Evidence"],
      request: {
        params,
        headers: z.object({ "last-event-id": whole(0, 1e9).default(0).describe("Only the events after this one.") }),
      },
      responses: {
        200: {
          description: "The events, after a check of their hash chain.",
          content: {
            "application/json": { schema: z.object({ run_id: z.string(), events: z.array(EventSchema) }) },
            "text/event-stream": { schema: {} },
          },
        },
        ...PROBLEMS,
      },
    },
    async (c) => {
      const after = c.req.valid("header")["last-event-id"];
      const { run_id, events } = await getEvents(server.app, c.req.valid("param").id);
      if (!c.req.header("accept")?.startsWith("application/json")) {
        return streamSSE(c, (stream) => send(server, run_id, after, stream));
      }
      return c.json({ run_id, events: events.filter(({ seq }) => seq > after) }, 200);
    },
  );
}
