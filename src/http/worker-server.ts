import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import type { Metrics } from "../app/monitoring/metrics.js";
import { messageOf, UserError } from "../core/errors.js";

/** A worker's two routes, for a scraper and a supervisor. They show counts only, so they ask for no token. */
export async function serveMetrics(metrics: Metrics, hostname: string, port: number): Promise<Disposable> {
  const routes = new Hono()
    .get("/health", (context) => context.json({ status: "ok" }))
    .get("/metrics", async (context) =>
      context.body(await metrics.render(), 200, { "Content-Type": metrics.contentType }),
    )
    .onError((_error, context) => context.text("The store cannot be read.\n", 503));
  const server = serve({ fetch: routes.fetch, hostname, port, overrideGlobalObjects: false });
  await once(server, "listening").catch((error) => {
    const message = `The metrics cannot be served on ${hostname}:${port}: ${messageOf(error)}`;
    throw new UserError("cannot-listen", message, "Pick another --metrics-port or --metrics-host.");
  });
  return { [Symbol.dispose]: () => server.close() };
}
