import { posix } from "node:path";
import { dig, iniSection, iniValue, readToml, stringsOf } from "../../../environments/manifests.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { withSyntax } from "../../../syntax/parse.js";
import { tokensOf } from "../../../syntax/source-text.js";

/** Settings files, and what Python would load before or in place of pytest. */
const STEERS_WHOLLY =
  /(^|\/)(\.?pytest\.(ini|toml)|(site|user)customize(\.py|\/.*)|[^/]*\.pth|[^/]*-info\/entry_points\.txt)$|^(src\/|tests?\/)?(_?pytest|pluggy|unittest|doctest)(\.py|\/__init__\.py)$/;
const HOOK = /\b(pytest_\w+|collect_ignore\w*|_pytest|hookimpl)\b/;

const sectionOf = (text: string | undefined) => iniSection(text, "pytest") ?? iniSection(text, "tool:pytest");

/** The words of one setting, from the first file that has it. */
export async function pytestSetting(files: TreeFiles, key: string): Promise<string[]> {
  const names = ["pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
  const values = names.map(async (name) => {
    const text = await files.text(name);
    if (!name.endsWith(".toml")) return iniValue(sectionOf(text), key);
    const settings = dig(readToml(text), ...(name === "pyproject.toml" ? ["tool"] : []), "pytest");
    return dig(settings, "ini_options", key) ?? dig(settings, key);
  });
  return stringsOf((await Promise.all(values)).find(Boolean)).flatMap((value) => value.split(/\s+/));
}

export async function pytestConfiguration(path: string, text: string): Promise<string> {
  const name = posix.basename(path);
  // An empty pytest.ini still hides the settings in other files.
  if (STEERS_WHOLLY.test(path)) return text.replace(/^\s*#.*\n/gm, "");
  if (name === "tox.ini" || name === "setup.cfg") {
    const plugins = iniValue(iniSection(text, "options.entry_points"), "pytest11") ?? "";
    return `${sectionOf(text) ?? ""}${plugins}`
      .replace(/^\s*#.*/gm, "")
      .replace(/\s+/g, " ")
      .trim();
  }
  if (name === "pyproject.toml") {
    const all = readToml(text);
    const parts = [
      dig(all, "tool", "pytest"),
      dig(all, "project", "entry-points", "pytest11"),
      dig(all, "tool", "poetry", "plugins", "pytest11"),
    ];
    return parts.some(Boolean) ? JSON.stringify(parts) : "";
  }
  if (name !== "conftest.py") return "";
  // Fixtures are tests' helpers. Hooks steer the runner.
  return withSyntax("python", text, (root) =>
    root.namedChildren
      .map((node) => tokensOf(node))
      .filter((code) => HOOK.test(code.replace(/^(from \S.* )?import pytest_\w+$|@ pytest_asyncio \./g, "")))
      .join("\n"),
  );
}
