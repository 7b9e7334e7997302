import { z } from "zod";
import { readToml } from "../../../environments/manifests.js";

const strings = z.array(z.string()).catch([]);
const group = z.array(z.union([z.string(), z.object({ "include-group": z.string() })]));
const schema = z.object({
  project: z
    .object({
      name: z.string().optional(),
      "requires-python": z.string().optional(),
      dependencies: strings,
      "optional-dependencies": z.record(z.string(), strings).catch({}),
    })
    .catch({ dependencies: [], "optional-dependencies": {} }),
  "dependency-groups": z.record(z.string(), group).catch({}),
  "build-system": z
    .object({ requires: strings, "build-backend": z.string().catch("setuptools") })
    .optional()
    .catch(undefined),
  tool: z.unknown().optional(),
});

export type Pyproject = z.infer<typeof schema>;

export function readPyproject(text: string | undefined): Pyproject {
  return schema.parse(readToml(text));
}

export function groupRequirements(pyproject: Pyproject, name: string, seen: string[] = []): string[] {
  if (seen.includes(name)) return [];
  return (pyproject["dependency-groups"][name] ?? []).flatMap((entry) =>
    typeof entry === "string" ? [entry] : groupRequirements(pyproject, entry["include-group"], [...seen, name]),
  );
}
