import validRange from "semver/ranges/valid.js";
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

const SERVICE_KINDS = ["postgresql", "mysql", "mariadb", "redis"] as const;
export type ServiceKind = (typeof SERVICE_KINDS)[number];

const TOOLS = "python|node|nodejs|bun|go|rust|rustc|java|openjdk|maven|gradle|cmake|ninja|c++|gxx|chromium".split("|");

/** YAML would read 0123 as 123. */
const word = z.string("must be in quotes");
const service = z.preprocess(
  (value) => (typeof value === "string" ? { kind: value } : value),
  z.strictObject({
    kind: z.preprocess(
      (kind) =>
        String(kind)
          .toLowerCase()
          .replace(/^postgres$/, "postgresql"),
      z.enum(SERVICE_KINDS),
    ),
    version: z.coerce
      .string()
      .pipe(z.string().regex(/^\d+(\.\d+)*$/, "must be a version, such as 16"))
      .optional(),
    host: z
      .string()
      .regex(/^([A-Za-z_][\w-]*|127\.0\.0\.1)$/, "must be a name without dots, such as db")
      .optional(),
    port: z.int().min(1024).max(65535).optional(),
    user: word.optional(),
    password: word.optional(),
    database: word.optional(),
    extensions: z.array(z.enum(["pgvector", "postgis"])).optional(),
  }),
);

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
  /** In place of those that are detected. */
  services: z.array(service, "must be a list, such as [postgresql, redis], or []").optional(),
  /** Version ranges by tool, in place of what the project's files ask for. */
  toolchains: z
    .record(
      z.string(),
      z.string('must be in quotes, such as "3.10"').refine(validRange, "must be a version or a range"),
    )
    .superRefine((ranges, context) => {
      const known = [...TOOLS, ...SERVICE_KINDS];
      for (const name of Object.keys(ranges).filter((each) => !known.includes(each.toLowerCase())))
        context.addIssue({ code: "custom", path: [name], message: `is none of ${TOOLS.join(", ")}` });
    })
    .transform((ranges) =>
      Object.fromEntries(Object.entries(ranges).map(([name, range]) => [name.toLowerCase(), range])),
    )
    .optional(),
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
