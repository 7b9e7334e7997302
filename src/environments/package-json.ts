import { z } from "zod";

const names = z.record(z.string(), z.string()).catch({});
const schema = z.looseObject({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  optionalDependencies: names,
});

/** A missing or broken file reads as an empty one; the package manager says what is wrong with it. */
export function readPackageJson(text: string | undefined): z.infer<typeof schema> {
  try {
    return schema.parse(JSON.parse(text ?? "{}"));
  } catch {
    return schema.parse({});
  }
}
