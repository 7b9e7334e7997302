import { posix } from "node:path";
import { jsonOf } from "../../../core/text.js";
import { dig, entriesOf, iniSection, iniValue, readToml, stringsOf } from "../../../environments/manifests.js";
import type { Dependency } from "../../../environments/package-manager.js";
import { readPyproject } from "./pyproject.js";

export const REQUIREMENTS_FILE = /(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/[^/]*)\.(txt|in)$/;

/** Well-known distributions whose module has another name. */
const MODULES: Record<string, string> = {
  attrs: "attr",
  beautifulsoup4: "bs4",
  djangorestframework: "rest_framework",
  "opencv-python": "cv2",
  pillow: "PIL",
  protobuf: "google.protobuf",
  "scikit-image": "skimage",
  "scikit-learn": "sklearn",
};

const canonical = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "-");

function dependency(written: string, version: string): Dependency {
  const name = canonical(written);
  const bare = name.replace(/^python-|^py-?|-(python|py|binary)$/, "");
  const modules = [name, bare].flatMap((each) => [each.replaceAll("-", "_"), each.replaceAll("-", ".")]);
  return { name, version, imports: [...new Set([...modules, MODULES[name] ?? ""])].filter(Boolean) };
}

function ofRequirements(lines: readonly string[]): Dependency[] {
  return lines.flatMap((line) => {
    const [, name, version = ""] = /^\s*([A-Za-z0-9][\w.-]*)([^#\\]*)/.exec(line) ?? [];
    return name ? [dependency(name, version.replace(/\s/g, ""))] : [];
  });
}

const ofTables = (tables: readonly unknown[]) =>
  tables.flatMap(entriesOf).map(([name, version]) => dependency(name, JSON.stringify(version)));

function ofPyproject(text: string): Dependency[] {
  const { project, "dependency-groups": groups, tool } = readPyproject(text);
  const lists = [
    project.dependencies,
    ...Object.values(project["optional-dependencies"]),
    ...Object.values(groups),
    dig(tool, "uv", "dev-dependencies"),
  ];
  const tables = [
    dig(tool, "uv", "sources"),
    dig(tool, "poetry", "dependencies"),
    dig(tool, "poetry", "dev-dependencies"),
    ...entriesOf(dig(tool, "poetry", "group")).map(([, group]) => dig(group, "dependencies")),
  ];
  return [...ofRequirements(lists.flatMap(stringsOf)), ...ofTables(tables)].filter(
    ({ name }) => name !== "python" && name !== canonical(project.name ?? ""),
  );
}

/** The project's own entry is left out: a release changes it. */
function ofLock(text: string): Dependency[] {
  return text.split(/^\[\[package\]\]/m).flatMap((entry) => {
    const [name, version = ""] = [/^name = "(.*)"/m, /^version = "(.*)"/m].map((pattern) => pattern.exec(entry)?.[1]);
    return name && !/^source = \{ (editable|virtual) /m.test(entry)
      ? [{ ...dependency(name, version), requires: requiredIn(entry), isRunner: name === "pytest" }]
      : [];
  });
}

/** uv lists tables, PDM lists requirements, and Poetry has a table of names. */
function requiredIn(entry: string): string[] {
  const list = /^dependencies = \[$[\s\S]*?^\]/m.exec(entry)?.[0] ?? "";
  const table = /^\[package\.dependencies\]$([\s\S]*?)(?=^\[|(?![\s\S]))/m.exec(entry)?.[1] ?? "";
  return [...list.matchAll(/^\s+(?:\{ name = )?"([\w.-]+)/gm), ...table.matchAll(/^"?([\w.-]+)"? =/gm)].map(
    ([, name = ""]) => canonical(name),
  );
}

/** The strings in each list that setup.py gives to one of these names. */
export function setupLists(text: string, names: string): string[] {
  const string = `"[^"\\n]*"|'[^'\\n]*'`;
  const inner = `\\[(?:${string}|[^\\]"'])*\\]`;
  const lists = text.matchAll(new RegExp(`\\b(?:${names})\\s*=\\s*[[{(]((?:${string}|${inner}|[^\\]})"'[])*)`, "gi"));
  return [...lists]
    .flatMap(([, list = ""]) => [...list.matchAll(new RegExp(`(${string})(\\s*:)?`, "g"))])
    .flatMap(([, literal = "", isKey]) => (isKey ? [] : [literal.slice(1, -1)]));
}

export function pythonDependencies(path: string, text: string): Dependency[] {
  const name = posix.basename(path);
  if (name === "pyproject.toml") return ofPyproject(text);
  if (name === "Pipfile.lock") return ofTables(["default", "develop"].map((key) => dig(jsonOf(text), key)));
  if (name.endsWith(".lock")) return ofLock(text);
  if (name === "setup.py") return ofRequirements(setupLists(text, "install_requires|tests_require|extras_require"));
  if (name === "Pipfile") return ofTables(["packages", "dev-packages"].map((key) => dig(readToml(text), key)));
  if (name === "setup.cfg") {
    const extras = iniSection(text, "options.extras_require")?.replace(/^\S+\s*=/gm, "");
    return ofRequirements(
      `${iniValue(iniSection(text, "options"), "install_requires") ?? ""}\n${extras ?? ""}`.split("\n"),
    );
  }
  return REQUIREMENTS_FILE.test(path) ? ofRequirements(text.split("\n")) : [];
}
