import { join } from "node:path";
import { dig, iniSection, iniValue } from "../../../environments/manifests.js";
import {
  ask,
  dataHomeOf,
  homeOf,
  installedUnder,
  versionManagerFolders,
} from "../../../environments/toolchains/installed.js";
import type { Requirement, Tool } from "../../../environments/toolchains/tool.js";
import { statedVersion } from "../../../environments/toolchains/version-files.js";
import { likelyVersion, pin, requirement, seriesOf } from "../../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { readPyproject } from "./pyproject.js";

const DESCRIBE =
  "import os, sys; print(sys.base_prefix, os.path.realpath(sys.executable), sys.version.split()[0], sep='\\n')";
/** The newest has the fewest wheels. */
const SERIES = ["3.13", "3.12", "3.11", "3.10", "3.14", "3.9", "3.8", "3.7", "3.6"];

export const PYTHON: Tool = {
  name: "python",
  series: SERIES,
  // Four months after each release, when the usual packages had wheels for it.
  commonSince: [
    ["3.14", "2026-02"],
    ["3.13", "2025-02"],
    ["3.12", "2024-02"],
    ["3.11", "2023-02"],
    ["3.10", "2022-02"],
    ["3.9", "2021-02"],
    ["3.8", "2020-02"],
    ["3.7", "2019-01"],
  ],
  conda: { name: "python", program: "bin/python3" },
  image: (version) => `python:${seriesOf(version ?? "3", 2)}`,
  async candidates(host) {
    const folders = [
      host.env.UV_PYTHON_INSTALL_DIR ?? join(dataHomeOf(host), "uv/python"),
      join(host.env.PYENV_ROOT ?? join(homeOf(host), ".pyenv"), "versions"),
      ...versionManagerFolders(host, "python"),
    ];
    const managed = await installedUnder(folders, "bin/python3");
    return [
      { program: "python3" },
      { program: "python3", neutral: true },
      ...managed.filter(({ program }) => !/(pypy|graalpy|pyodide|freethreaded)[^/]*\/bin\/python3$/.test(program)),
      ...SERIES.map((series) => ({ program: `python${series}`, neutral: true })),
    ];
  },
  async inspect(host, candidate) {
    const [root, program, version] = (await ask(host, candidate, ["-I", "-S", "-c", DESCRIBE]))?.split("\n") ?? [];
    return root && program && version ? { root, program, version } : undefined;
  },
  ownParts({ version }) {
    const short = seriesOf(version, 2);
    return [`bin/python${short}`, `lib/python${short}`, `lib/libpython${short}.so.1.0`, `include/python${short}`];
  },
};

function rangesOfClause(operator: string, version: string): string[] {
  const parts = version.replace(/\.\*$/, "").split(".").slice(0, 3);
  const [given, whole] = [parts.join("."), [...parts, "0", "0"].slice(0, 3).join(".")];
  if (operator === "!=") return version.endsWith("*") ? [`<${given}`, `>${given}`] : [`<${whole}`, `>${whole}`];
  if (operator === "~=") return [`${parts.length > 2 ? "~" : "^"}${given}`];
  if (operator === ">") return [`>${whole}`];
  // Whoever writes `==3.11` or `<=3.11` means all of 3.11.
  return [operator.startsWith("=") ? given : operator + given];
}

/** A requirement of pip's or Poetry's, such as `>=3.9,!=3.10.*` or `^3.10`, in npm's notation. */
export function rangeOfSpecifier(specifier: string): string {
  const alternatives = specifier.split(/\|+/).flatMap((alternative) =>
    [...alternative.matchAll(/([<>=~^!]*)\s*(\d+(?:\.\d+)*(?:\.\*)?)\w*/g)].reduce(
      (ranges, [, operator = "", version = ""]) =>
        ranges
          .flatMap((range) => rangesOfClause(operator, version).map((clause) => `${range} ${clause}`.trim()))
          // Each exclusion doubles the alternatives, and most of those are empty.
          .filter((range, _, all) => all.length === 1 || likelyVersion([{ range, source: "" }])),
      [""],
    ),
  );
  return alternatives.join(" || ");
}

async function declaredPythons(files: TreeFiles): Promise<Requirement[]> {
  const { project, tool } = readPyproject(await files.text("pyproject.toml"));
  const specifiers: [unknown, string][] = [
    [project["requires-python"], "pyproject.toml"],
    [dig(tool, "poetry", "dependencies", "python"), "pyproject.toml"],
    [iniValue(iniSection(await files.text("setup.cfg"), "options"), "python_requires"), "setup.cfg"],
    [/\bpython_requires\s*=\s*["']([^"'{%]*)["']\s*[,)]/.exec((await files.text("setup.py")) ?? "")?.[1], "setup.py"],
  ];
  return specifiers.flatMap(([text, source]) => requirement(rangeOfSpecifier(String(text ?? "")), source));
}

export async function pythonRequirements(files: TreeFiles): Promise<Requirement[]> {
  const declared = await declaredPythons(files);
  const stated = await statedVersion(files, [".python-version"], ["python"]);
  const pinned = pin(/^(?:c?python[-@]?)?(3(\.\d+){1,2})/.exec(stated?.text ?? "")?.[1], stated?.source ?? "", 2);
  // pip would refuse a version that the manifest rules out, so such a pin is stale.
  return likelyVersion([...declared, ...pinned]) ? [...declared, ...pinned] : declared;
}
