// The review page and /docs: files that the build made, the same for everyone, so they need no token.
import { serveStatic } from "@hono/node-server/serve-static";
import type { Hono } from "hono";
import { packagePath } from "../core/package.js";

export function addPages(app: Pick<Hono, "get">): void {
  const root = packagePath("dist/web");
  app.get("/", serveStatic({ root, path: "index.html" }));
  app.get("/docs", serveStatic({ root, path: "docs.html" }));
  app.get("/assets/:name", serveStatic({ root }));
}
