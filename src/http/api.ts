import { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import type { Metrics } from "../app/monitoring/metrics.js";
import type { ServerContext } from "../app/server/use-cases.js";
import { once, unique } from "../core/collections.js";
import { VERSION } from "../core/package.js";
import type { McpHost } from "../mcp/tool.js";
import { bearerToken, emptyBodyHasNoType, limitedBody, ownOrigin, type Tokens } from "./guards.js";
import { addPages } from "./page.js";
import { invalidRequest, noticeOf, problem } from "./problems.js";
import { addCodeRoutes } from "./routes/code.js";
import { addDecisionRoutes } from "./routes/decisions.js";
import { addEventRoutes } from "./routes/events.js";
import { addEvidenceRoutes } from "./routes/evidence.js";
import { addMcpRoute } from "./routes/mcp.js";
import { addRepositoryRoutes } from "./routes/repositories.js";
import { addRunRoutes } from "./routes/runs.js";
import { addHealthRoute, addServerRoutes } from "./routes/server.js";

const ROUTES = [addRepositoryRoutes, addCodeRoutes, addRunRoutes, addDecisionRoutes, addEvidenceRoutes, addEventRoutes];

const DOCUMENT = {
  openapi: "3.1.0",
  info: { title: "RepoPilot", version: VERSION, description: "Get a patch for a task, prove it, and decide on it." },
  security: [{ token: [] }],
  tags: ["Repositories", "Code", "Runs", "Decisions", "Evidence", "Server"].map((name) => ({ name })),
};

const INTERNAL = { code: "internal", message: "RepoPilot has a fault.", hint: "See the server's log, and report it." };
const INTERRUPTED = { code: "interrupted", message: "The server is stopping.", hint: "Try again when it is back." };

/** The paths whose bodies may hold a patch. */
const TAKES_A_PATCH = /^\/repositories\/[^/]+\/(verify|runs)$|^\/mcp$/;

export interface ApiOptions {
  tokens: Tokens;
  publicUrls: readonly URL[];
  metrics: Metrics;
  mcp: Pick<McpHost, "readOnly" | "onCall">;
  onError(error: unknown): void;
}

function noRoute(api: OpenAPIHono, { req }: Context): Response {
  const fits = (route: string) => new RegExp(`^${route.replace(/:\w+/g, "[^/]+")}$`).test(req.path);
  const methods = api.routes.filter(({ path }) => !path.includes("*") && fits(path)).map(({ method }) => method);
  const [allow, hint] = [unique(methods).join(", "), "/docs lists the routes."];
  return allow
    ? problem({ code: "method-not-allowed", message: `That path takes only ${allow}.`, hint }, { allow })
    : problem({ code: "not-found", message: "There is no such route.", hint });
}

export function createApi(
  server: ServerContext,
  { tokens, publicUrls, metrics, mcp, onError }: ApiOptions,
): OpenAPIHono {
  const api = new OpenAPIHono({
    defaultHook: (result) => (result.success ? undefined : invalidRequest(result.error)),
  });
  api.onError((error) => {
    const notice = noticeOf(error) ?? (server.app.signal.aborted ? INTERRUPTED : undefined);
    if (!notice) onError(error);
    return problem(notice ?? INTERNAL);
  });
  api.notFound((c) => noRoute(api, c));
  api.use(ownOrigin(publicUrls));

  const document = once(() => api.getOpenAPI31Document(DOCUMENT));
  api.get("/openapi.json", (c) => c.json(document()));
  addPages(api);
  addHealthRoute(api, server);

  // Everything below needs the token.
  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  api.use(bearerToken(tokens));
  const [small, large] = [limitedBody(1), limitedBody(32)];
  api.post("*", emptyBodyHasNoType, (c, next) => (TAKES_A_PATCH.test(c.req.path) ? large : small)(c, next));
  for (const add of ROUTES) add(api, server);
  addServerRoutes(api, server, metrics);
  addMcpRoute(api, { ...server, ...mcp });
  return api;
}
