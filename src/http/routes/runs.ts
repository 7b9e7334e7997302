import { type OpenAPIHono, z } from "@hono/zod-openapi";
import {
  pageOfRuns,
  repositoriesWithRuns,
  type ServerContext,
  startTask,
  startVerification,
  startWithoutHunks,
} from "../../app/server/use-cases.js";
import { proofRequestIn } from "../../core/proof-options.js";
import { STATES } from "../../core/run.js";
import { statusOf } from "../../core/status.js";
import { body, flag, PROBLEMS, repeatable, reply } from "../schemas/common.js";
import { DroppedHunks, NewTask, NewVerification } from "../schemas/requests.js";
import { RunSchema, StatusSchema } from "../schemas/runs.js";
import { NextPage, Paging, RepositoryPath, RunPath, runAfter, Wait } from "./parts.js";

const tags = ["Runs"];
const started = { 201: reply("The run, which goes on in the background.", RunSchema), ...PROBLEMS };

const RunQuery = z.object({
  ...Paging,
  status: repeatable(StatusSchema),
  kind: RunSchema.shape.kind.optional(),
  repository_id: RepositoryPath.shape.id.optional(),
  archived: flag.optional().describe("Also those that are archived."),
});

export function addRunRoutes(api: OpenAPIHono, server: ServerContext): void {
  api.openapi(
    {
      method: "post",
      path: "/repositories/{id}/runs",
      operationId: "startTask",
      summary: "Start a task",
      tags,
      request: { params: RepositoryPath, query: Wait, body: body(NewTask) },
      responses: started,
    },
    async (c) => {
      const given = c.req.valid("json");
      const { run, apply, allow_write: write, max_cost_usd, max_seconds } = given;
      const id = await startTask(server, c.req.valid("param").id, {
        task: given.task,
        agent: given.agent,
        auditor: given.auditor,
        reviewer: given.reviewer,
        replay: given.replay && { name: "replay", bytes: Buffer.from(JSON.stringify(given.replay)) },
        grants: { run, apply, write, max_cost_usd, max_seconds },
        proof: proofRequestIn("http", given),
        dryRun: given.dry_run,
        includeUncommitted: given.include_uncommitted,
        maxAttempts: given.max_attempts,
        retrievalLimit: given.retrieval_limit,
      });
      return c.json(await runAfter(server, id, c.req.valid("query").wait, c.req.raw), 201, { location: `/runs/${id}` });
    },
  );

  api.openapi(
    {
      method: "post",
      path: "/repositories/{id}/verify",
      operationId: "verifyPatch",
      summary: "Judge a patch, a commit, a range or the uncommitted changes",
      description: "Unless the server has `--run`, the patch waits for approval before it is run.",
      tags,
      request: { params: RepositoryPath, query: Wait, body: body(NewVerification) },
      responses: started,
    },
    async (c) => {
      const given = c.req.valid("json");
      const patch = given.patch ?? given.patch_base64;
      const id = await startVerification(server, c.req.valid("param").id, {
        patch: patch === undefined ? undefined : Buffer.from(patch, given.patch === undefined ? "base64" : "utf8"),
        // Released programs may send it beside a revision, where it has no effect.
        base: patch === undefined ? undefined : given.base,
        revision: given.revision,
        title: given.title,
        allowWrite: given.allow_write,
        proof: proofRequestIn("http", given),
      });
      return c.json(await runAfter(server, id, c.req.valid("query").wait, c.req.raw), 201, { location: `/runs/${id}` });
    },
  );

  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/drop-hunks",
      operationId: "dropHunks",
      summary: "Judge a run's patch without some of its hunks",
      description: "This starts a new run on the same base, with the same options. The old run stays as it is.",
      tags,
      request: { params: RunPath, query: Wait, body: body(DroppedHunks) },
      responses: started,
    },
    async (c) => {
      const id = await startWithoutHunks(server, c.req.valid("param").id, c.req.valid("json"));
      return c.json(await runAfter(server, id, c.req.valid("query").wait, c.req.raw), 201, { location: `/runs/${id}` });
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/run-repositories",
      operationId: "listRunRepositories",
      summary: "List the repositories that have runs, also those of the command line",
      tags,
      responses: {
        200: reply("By path.", z.object({ repositories: z.array(z.object({ id: z.string(), path: z.string() })) })),
        ...PROBLEMS,
      },
    },
    async (c) => c.json({ repositories: await repositoriesWithRuns(server.app) }, 200),
  );

  api.openapi(
    {
      method: "get",
      path: "/runs",
      operationId: "listRuns",
      summary: "List the runs, newest first, also those of the command line",
      tags,
      request: { query: RunQuery },
      responses: { 200: reply("A page.", z.object({ runs: z.array(RunSchema), next: NextPage })), ...PROBLEMS },
    },
    async (c) => {
      const { status, repository_id: repository, archived: includeArchived, ...page } = c.req.valid("query");
      const states = status && STATES.filter((state) => status.includes(statusOf(state)));
      return c.json(await pageOfRuns(server.app, { ...page, repository, states, includeArchived }), 200);
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/runs/{id}",
      operationId: "getRun",
      summary: "Read a run",
      tags,
      request: { params: RunPath, query: Wait },
      responses: { 200: reply("The run.", RunSchema), ...PROBLEMS },
    },
    async (c) => c.json(await runAfter(server, c.req.valid("param").id, c.req.valid("query").wait, c.req.raw), 200),
  );
}
