import type { OpenAPIHono } from "@hono/zod-openapi";
import { analyzeTask } from "../../app/search/analysis.js";
import { withPreviews } from "../../app/search/previews.js";
import { indexRepository, searchCode } from "../../app/search/search.js";
import { inRepository } from "../../app/server/repositories.js";
import type { ServerContext } from "../../app/server/use-cases.js";
import { grantsFor } from "../../core/server-grants.js";
import { AnalysisSchema, body, PROBLEMS, reply } from "../schemas/common.js";
import { IndexReportSchema, IndexRequest, SearchAnswerSchema, SearchQuery } from "../schemas/repositories.js";
import { AnalysisRequest } from "../schemas/requests.js";
import { RepositoryPath as params } from "./parts.js";

const tags = ["Code"];

export function addCodeRoutes(api: OpenAPIHono, { app, grants }: ServerContext): void {
  const embedding = { allowLiveProvider: grants.live_provider, unmetered: grants.unmetered };

  api.openapi(
    {
      method: "post",
      path: "/repositories/{id}/index",
      operationId: "indexRepository",
      summary: "Index the symbols, and embed them",
      description: "Embedding can take minutes. Search works without this, by words and structure alone.",
      tags,
      request: { params, body: body(IndexRequest, false) },
      responses: { 200: reply("What the index holds.", IndexReportSchema), ...PROBLEMS },
    },
    async (c) => {
      const there = await inRepository(app, grants, c.req.valid("param").id);
      return c.json(await indexRepository(there, { ...c.req.valid("json"), ...embedding }), 200);
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/repositories/{id}/search",
      operationId: "searchCode",
      summary: "Search the code",
      tags,
      request: { params, query: SearchQuery },
      responses: { 200: reply("The best matches first.", SearchAnswerSchema), ...PROBLEMS },
    },
    async (c) => {
      const { q: query, file_path: paths, symbol_type: kinds, ...rest } = c.req.valid("query");
      const there = await inRepository(app, grants, c.req.valid("param").id);
      const answer = await searchCode(there, { ...rest, query, paths, kinds, ...embedding });
      return c.json({ ...answer, results: await withPreviews(there, answer.results) }, 200);
    },
  );

  api.openapi(
    {
      method: "post",
      path: "/repositories/{id}/analyze",
      operationId: "analyzeTask",
      summary: "Ask the model what a task would change",
      description: "Needs `--allow-live-provider`. No run is stored.",
      tags,
      request: { params, body: body(AnalysisRequest) },
      responses: { 200: reply("The model's reading of the task.", AnalysisSchema), ...PROBLEMS },
    },
    async (c) => {
      const { task, retrieval_limit: retrievalLimit, max_cost_usd } = c.req.valid("json");
      const there = await inRepository(app, grants, c.req.valid("param").id);
      const granted = grantsFor(grants, { live_provider: true, max_cost_usd });
      return c.json(await analyzeTask(there, { task, retrievalLimit, grants: granted }), 200);
    },
  );
}
