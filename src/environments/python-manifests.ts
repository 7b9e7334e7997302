import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import type { Dependency } from "./package-manager.js";

const strings = z.array(z.string()).catch([]);
const group = z.array(z.union([z.string(), z.object({ "include-group": z.string() })]));
const schema = z.object({
  project: z
    .object({
      name: z.string().optional(),
      dependencies: strings,
      "optional-dependencies": z.record(z.string(), strings).catch({}),
    })
    .catch({ dependencies: [], "optional-dependencies": {} }),
  "dependency-groups": z.record(z.string(), group).catch({}),
  "build-system": z.unknown().optional(),
});

export type Pyproject = z.infer<typeof schema>;

export const REQUIREMENTS_FILE = /(^|\/)([^/]*requirements[^/]*|requirements\/[^/]*)\.txt$/;

/** A missing or broken file reads as an empty one; the installer says what is wrong with it. */
export function readPyproject(text: string | undefined): Pyproject {
  try {
    return schema.parse(parseToml(text ?? ""));
  } catch {
    return schema.parse({});
  }
}

/** The groups or extras that tests need: those named for testing, or else `dev`. */
export function forTests(names: readonly string[]): string[] {
  const named = names.filter((name) => /^test(s|ing)?$/i.test(name));
  return named.length > 0 ? named : names.filter((name) => /^dev(elop|elopment)?$/i.test(name));
}

export function groupRequirements(pyproject: Pyproject, name: string, seen: string[] = []): string[] {
  if (seen.includes(name)) return [];
  return (pyproject["dependency-groups"][name] ?? []).flatMap((entry) =>
    typeof entry === "string" ? [entry] : groupRequirements(pyproject, entry["include-group"], [...seen, name]),
  );
}

export function pythonDependencies(path: string, text: string): Dependency[] {
  const { project, "dependency-groups": groups } = readPyproject(path.endsWith("pyproject.toml") ? text : "");
  const declared = [
    project.dependencies,
    ...Object.values(project["optional-dependencies"]),
    ...Object.values(groups),
  ].flat();
  const lines = REQUIREMENTS_FILE.test(path)
    ? text.split(/\r?\n/)
    : declared.filter((entry) => typeof entry === "string");
  return lines.flatMap((line) => {
    const [, name, version = ""] = /^\s*([A-Za-z0-9][\w.-]*)([^#]*)/.exec(line) ?? [];
    return name
      ? [{ name: name.toLowerCase(), version: version.trim(), imports: [name.toLowerCase().replace(/-/g, "_")] }]
      : [];
  });
}
