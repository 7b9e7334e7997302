import { z } from "zod";
import type { DocumentKind } from "./documents.js";
import { leavesRoot } from "./paths.js";

export const CONFIG_FILES = ["repopilot.yaml", "repopilot.yml"];

const inside = z.string().refine((path) => !leavesRoot(path), "must be a relative path inside the repository");
const patterns = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(inside)).default([]);
const positive = z.number().positive().optional();

const line = z
  .string()
  .trim()
  .min(1)
  .refine((text) => !text.includes("\u00a0"), "has a no-break space, which a shell does not take for a space");
const lines = z.union([line.transform((one) => [one]), z.array(line)], "must be a command, or a list of commands");

const schema = z.strictObject({
  folder: inside.optional(),
  /** Run once, with the network, on the base. */
  setup: lines.optional(),
  /** Run in every copy before its tests, with no network. */
  build: lines.optional(),
  test: line.optional(),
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
  limits: z
    .strictObject({
      seconds: positive,
      memory_mb: positive,
      processes: positive,
      cpus: positive,
      disk_mb: positive,
      output_mb: positive,
    })
    .default({}),
  paths: z.strictObject({ tests: patterns, configuration: patterns, source: patterns }).prefault({}),
  /** Lint and type commands. */
  checks: lines.default([]),
});

export type Config = z.infer<typeof schema>;

export const configDocument: DocumentKind<Config> = {
  schema,
  code: "bad-config",
  hint: "Mend the file and commit it: it is always read from the base. docs/configuration.md lists its keys.",
};
