import { z } from "@hono/zod-openapi";
import { SYMBOL_KINDS } from "../../core/plan.js";
import { flag, NoticeSchema, repeatable, text, time, whole } from "./common.js";

export const RepositorySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    url: z.string().nullable().describe("Null for a checkout of your own."),
    path: z.string(),
    created_at: time,
  })
  .openapi("Repository");

export const NewRepository = z
  .union(
    [
      z.strictObject({ url: text(2000).describe("An https or ssh URL on an allowed host, or an absolute path.") }),
      z.strictObject({ path: text(2000).describe("A checkout under `--allow-path`.") }),
    ],
    "Give either `url` or `path`, as text",
  )
  .openapi("NewRepository", { example: { url: "https://github.com/pallets/flask.git" } });

export const IndexRequest = z
  .strictObject({ embeddings: z.boolean().optional() })
  .openapi({ example: { embeddings: false } });

export const IndexReportSchema = z
  .object({
    files: z.int(),
    parsed: z.int(),
    symbols: z.int(),
    chunks: z.int(),
    commits: z.int(),
    skipped: z.record(z.string(), z.int()),
    embeddings: z.object({ model: z.string(), vectors: z.int(), added: z.int() }).nullable(),
  })
  .openapi("IndexReport");

export const SearchQuery = z.object({
  q: text(10_000),
  file_path: repeatable(text(1000)).describe("Only this file, folder or glob."),
  symbol_type: repeatable(z.enum(SYMBOL_KINDS)),
  files: flag.optional().describe("One result for each file."),
  limit: whole(1, 100).default(10),
});

export const SearchAnswerSchema = z
  .object({
    results: z.array(
      z.object({
        path: z.string(),
        symbol: z.string(),
        kind: z.enum(SYMBOL_KINDS),
        start_line: z.int(),
        end_line: z.int(),
        score: z.number(),
        reasons: z.array(z.string()),
        preview: z.string().describe("Its first lines."),
      }),
    ),
    warnings: z.array(NoticeSchema),
  })
  .openapi("SearchAnswer");
