import { type OpenAPIHono, z } from "@hono/zod-openapi";
import { getDiff } from "../../app/runs/runs.js";
import { getPresence } from "../../app/server/patch-presence.js";
import { getArmDiff, getAttempts, getLogs, getTests } from "../../app/server/test-results.js";
import type { ServerContext } from "../../app/server/use-cases.js";
import { PRESENCES } from "../../core/review.js";
import { PROBLEMS, reply, whole } from "../schemas/common.js";
import { CheckLogSchema, SuiteLogSchema, TestRowSchema, WholeAttemptSchema } from "../schemas/evidence.js";
import { RunPath as params } from "./parts.js";

const shared = { method: "get" as const, tags: ["Evidence"] };
const request = { params, query: z.object({ attempt: whole(1, 10_000).optional().describe("Default: the last.") }) };
const ofAttempt = { run_id: z.string(), attempt: z.int() };

export function addEvidenceRoutes(api: OpenAPIHono, { app }: ServerContext): void {
  api.openapi(
    {
      ...shared,
      path: "/runs/{id}/attempts",
      operationId: "listAttempts",
      summary: "Read every attempt, with its patch, exit codes and logs",
      request: { params },
      responses: {
        200: reply("Oldest first.", z.object({ run_id: z.string(), attempts: z.array(WholeAttemptSchema) })),
        ...PROBLEMS,
      },
    },
    async (c) => c.json(await getAttempts(app, c.req.valid("param").id), 200),
  );

  api.openapi(
    {
      ...shared,
      path: "/runs/{id}/diff",
      operationId: "getDiff",
      summary: "Read a patch",
      request: {
        params,
        query: request.query.extend({
          arm: whole(1, 10_000).optional().describe("That of a tournament's arm, from 1."),
        }),
      },
      responses: {
        200: { description: "The exact bytes, for `git apply`.", content: { "text/x-diff": { schema: z.string() } } },
        ...PROBLEMS,
      },
    },
    async (c) => {
      const [{ id }, { attempt, arm }] = [c.req.valid("param"), c.req.valid("query")];
      const diff = arm ? await getArmDiff(app, id, arm) : (await getDiff(app, id, attempt)).diff;
      return new Response(new Uint8Array(diff), { headers: { "content-type": "text/x-diff" } });
    },
  );

  api.openapi(
    {
      ...shared,
      path: "/runs/{id}/presence",
      operationId: "getPresence",
      summary: "Ask whether a patch is in the checkout now",
      request,
      responses: {
        200: reply(
          "`unknown` if the checkout or the base is not on this machine.",
          z.object({ ...ofAttempt, presence: z.enum(PRESENCES) }),
        ),
        ...PROBLEMS,
      },
    },
    async (c) => c.json(await getPresence(app, c.req.valid("param").id, c.req.valid("query").attempt), 200),
  );

  api.openapi(
    {
      ...shared,
      path: "/runs/{id}/tests",
      operationId: "listTests",
      summary: "Read each test's outcome on the base and with the patch",
      request,
      responses: {
        200: reply("Those that changed come first.", z.object({ ...ofAttempt, tests: z.array(TestRowSchema) })),
        ...PROBLEMS,
      },
    },
    async (c) => c.json(await getTests(app, c.req.valid("param").id, c.req.valid("query").attempt), 200),
  );

  api.openapi(
    {
      ...shared,
      path: "/runs/{id}/logs",
      operationId: "getLogs",
      summary: "Read what each suite and check printed",
      request,
      responses: {
        200: reply(
          "Empty until the patch has run.",
          z.object({ ...ofAttempt, suites: z.array(SuiteLogSchema), checks: z.array(CheckLogSchema) }),
        ),
        ...PROBLEMS,
      },
    },
    async (c) => c.json(await getLogs(app, c.req.valid("param").id, c.req.valid("query").attempt), 200),
  );
}
