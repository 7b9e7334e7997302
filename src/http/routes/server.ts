import { type OpenAPIHono, z } from "@hono/zod-openapi";
import type { Metrics } from "../../app/monitoring/metrics.js";
import type { ServerContext } from "../../app/server/use-cases.js";
import { VERSION } from "../../core/package.js";
import { PROBLEMS, reply } from "../schemas/common.js";
import { ServerGrantsSchema } from "../schemas/runs.js";

const shared = { method: "get" as const, tags: ["Server"] };

export function addHealthRoute(api: OpenAPIHono, { app }: ServerContext): void {
  api.openapi(
    {
      ...shared,
      path: "/health",
      operationId: "getHealth",
      summary: "Check that the server and its store answer",
      security: [],
      responses: { 200: reply("They do.", z.object({ status: z.literal("ok"), version: z.string() })), ...PROBLEMS },
    },
    async (c) => {
      await app.store.runs.versionOf("");
      return c.json({ status: "ok" as const, version: VERSION }, 200);
    },
  );
}

export function addServerRoutes(api: OpenAPIHono, { grants }: ServerContext, metrics: Metrics): void {
  api.openapi(
    {
      ...shared,
      path: "/metrics",
      operationId: "getMetrics",
      summary: "Read the metrics",
      responses: {
        200: { description: "For Prometheus.", content: { "text/plain": { schema: z.string() } } },
        ...PROBLEMS,
      },
    },
    async (c) => c.text(await metrics.render(), 200, { "content-type": metrics.contentType }),
  );

  api.openapi(
    {
      ...shared,
      path: "/grants",
      operationId: "getGrants",
      summary: "Read what the server was started with",
      responses: { 200: reply("The most that a request can use.", ServerGrantsSchema), ...PROBLEMS },
    },
    (c) => c.json(grants, 200),
  );
}
