import { z } from "zod";
import type { DocumentKind } from "./documents.js";
import { leavesRoot } from "./paths.js";

export const CONFIG_FILES = ["repopilot.yaml", "repopilot.yml"];

const inside = z.string().refine((path) => !leavesRoot(path), "must be a relative path inside the repository");
const patterns = z.array(inside).default([]);
const positive = z.number().positive().optional();

const schema = z.strictObject({
  folder: inside.optional(),
  setup: z.union([z.string().transform((line) => [line]), z.array(z.string())]).optional(),
  test: z.string().min(1).optional(),
  /** Where `test` writes JUnit XML. */
  junit: inside.optional(),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .default({}),
  /** Ignored files that tests need. */
  copy: patterns,
  /** Docker's image. */
  image: z
    .string()
    .regex(/^\w\S*$/)
    .optional(),
  limits: z.strictObject({ seconds: positive, memory_mb: positive, processes: positive, cpus: positive }).default({}),
  paths: z.strictObject({ tests: patterns, configuration: patterns, source: patterns }).prefault({}),
  /** Lint and type commands. */
  checks: z.array(z.string().min(1)).default([]),
});

export type Config = z.infer<typeof schema>;

export const configDocument: DocumentKind<Config> = {
  schema,
  code: "bad-config",
  hint: "Mend the file and commit it: it is always read from the base. docs/configuration.md lists its keys.",
};
