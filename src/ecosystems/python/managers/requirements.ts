// What a Python project's tests need installed.

import { groupBy, unique } from "../../../core/collections.js";
import { jsonOf } from "../../../core/text.js";
import { dig, entriesOf, iniSection, iniValue, readToml, stringsOf } from "../../../environments/manifests.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { REQUIREMENTS_FILE, setupLists } from "./dependencies.js";
import { groupRequirements, type Pyproject, readPyproject } from "./pyproject.js";

const NOT_FOR_TESTS = /^(docs?|lint|typing|mypy|style)$/;

/** The groups, extras or files that tests need: those named for testing, or else for development. */
export function forTests(names: readonly string[]): string[] {
  const named = (word: RegExp) => names.filter((name) => word.test(name));
  const tests = named(/(^|[-_/.])(py|unit)?test(s|ing)?($|[/.]|[-_]req)/i);
  return tests.length > 0 ? tests : named(/(^|[-_/.])(dev(elop|elopment)?|local)($|[/.]|[-_]req)/i);
}

export function isPackage(files: TreeFiles, pyproject: Pyproject): boolean {
  return pyproject["build-system"] !== undefined || files.has("setup.py");
}

async function extrasOf(files: TreeFiles, pyproject: Pyproject): Promise<string[]> {
  const inSetup = (await files.text("setup.py"))?.matchAll(/["'](tests?|testing|dev)["']\s*[:\]]/g) ?? [];
  const inCfg = iniSection(await files.text("setup.cfg"), "options.extras_require")?.matchAll(/^([\w-]+)\s*=/gm) ?? [];
  const written = [...inSetup, ...inCfg].map(([, name = ""]) => name);
  return forTests([...Object.keys(pyproject.project["optional-dependencies"]), ...written]);
}

/** What tox, Hatch, PDM, Pipenv or setup.py would install. Lines with conditions or substitutions are theirs alone. */
async function listedByOtherTools(files: TreeFiles, { tool }: Pyproject): Promise<string[]> {
  const pipfile = readToml(await files.text("Pipfile"));
  const pdm = dig(tool, "pdm", "dev-dependencies");
  const lines = [
    ...(iniValue(iniSection(await files.text("tox.ini"), "testenv"), "deps")?.split("\n") ?? []),
    ...setupLists((await files.text("setup.py")) ?? "", "tests_require"),
    ...["default", "test", "hatch-test"].flatMap((name) => stringsOf(dig(tool, "hatch", "envs", name, "dependencies"))),
    ...forTests(entriesOf(pdm).map(([name]) => name)).flatMap((name) => stringsOf(dig(pdm, name))),
    ...["packages", "dev-packages"]
      .flatMap((key) => entriesOf(dig(pipfile, key)))
      .map(([name, version]) => (typeof version === "string" && version !== "*" ? name + version : name)),
  ];
  return lines.map((line) => line.replace(/#.*/, "").trim()).filter((line) => /^\w[^:{]*$/.test(line));
}

/**
 * For `pip install`, an extra called `default`, and each that tox adds in some or all of its environments. Tests that
 * need one usually skip without it.
 */
export async function furtherExtras(files: TreeFiles): Promise<string[][]> {
  const pyproject = readPyproject(await files.text("pyproject.toml"));
  const lines = [
    ...(iniValue(iniSection(await files.text("tox.ini"), "testenv"), "extras")?.split("\n") ?? []),
    ...stringsOf(dig(pyproject.tool, "tox", "env_run_base", "extras")),
    ...Object.keys(pyproject.project["optional-dependencies"]).filter((name) => name === "default"),
  ];
  const installed = await extrasOf(files, pyproject);
  const names = unique(lines.flatMap((line) => line.replace(/#.*|^.*:/g, "").split(",")).map((name) => name.trim()));
  const wanted = names.filter(
    (name) => /^\w[\w.-]*$/.test(name) && !installed.includes(name) && !NOT_FOR_TESTS.test(name),
  );
  return isPackage(files, pyproject) ? wanted.map((name) => ["-e", `.[${name}]`]) : [];
}

export const OTHER_LOCKS = ["pdm.lock", "Pipfile.lock"];

/** The versions that PDM or Pipenv locked, as constraints. A package that is locked twice, for two Pythons, may be either. */
export async function lockedVersions(files: TreeFiles): Promise<string[]> {
  const ofPdm = entriesOf(dig(readToml(await files.text("pdm.lock")), "package"))
    .filter(([, entry]) => !["path", "git", "url"].some((key) => dig(entry, key)))
    .map(([, entry]) => [dig(entry, "name"), `==${dig(entry, "version")}`]);
  const pipenv = jsonOf((await files.text("Pipfile.lock")) ?? "");
  const ofPipenv = ["default", "develop"]
    .flatMap((key) => entriesOf(dig(pipenv, key)))
    .map(([name, entry]) => [name, dig(entry, "version")]);
  const pins = unique([...ofPdm, ...ofPipenv].map((pin) => pin.join(""))).filter((pin) =>
    /^[\w.-]+==[\w.!+]+$/.test(pin),
  );
  return [...groupBy(pins, (pin) => pin.split("==")[0]).values()].flatMap((versions) =>
    versions.length === 1 ? versions : [],
  );
}

/** Arguments for `pip install`. */
export async function requirementsOf(files: TreeFiles): Promise<string[]> {
  const pyproject = readPyproject(await files.text("pyproject.toml"));
  const { dependencies, "optional-dependencies": optional } = pyproject.project;
  const extras = await extrasOf(files, pyproject);
  const lists = files.paths.filter(
    (path) =>
      REQUIREMENTS_FILE.test(path) &&
      /^(requirements\/|tests?\/)?[^/]*\.txt$/.test(path) &&
      !path.includes("constraints"),
  );
  const main = lists.filter((path) => /^requirements(\/(base|common|main))?\.txt$/.test(path));
  return [
    ...(isPackage(files, pyproject)
      ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."]
      : [...dependencies, ...extras.flatMap((name) => optional[name] ?? [])]),
    ...forTests(Object.keys(pyproject["dependency-groups"])).flatMap((name) => groupRequirements(pyproject, name)),
    ...[...main, ...forTests(lists)].flatMap((path) => ["-r", path]),
    ...(await listedByOtherTools(files, pyproject)),
  ];
}
