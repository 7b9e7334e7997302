import { z } from "zod";
import { jsonOf } from "../../../core/text.js";

const names = z.record(z.string(), z.string()).catch({});
const schema = z.looseObject({
  name: z.string().optional().catch(undefined),
  packageManager: z.string().catch(""),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  optionalDependencies: names,
});

export type PackageJson = z.infer<typeof schema>;

/** A missing or broken file reads as an empty one; the package manager says what is wrong with it. */
export function readPackageJson(text: string | undefined): PackageJson {
  return schema.safeParse(jsonOf(text ?? "")).data ?? schema.parse({});
}

export function declaredIn(manifest: PackageJson): Record<string, string> {
  return { ...manifest.dependencies, ...manifest.devDependencies, ...manifest.optionalDependencies };
}
