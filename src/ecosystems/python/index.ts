import { posix } from "node:path";
import { joinPaths } from "../../core/paths.js";
import { dig, readToml } from "../../environments/manifests.js";
import type { Ecosystem } from "../../project/ecosystem.js";
import { programOf } from "../../project/shell/calls.js";
import { pythonInstall } from "./install.js";
import { pip, poetry, uv } from "./managers/managers.js";
import { pytest } from "./pytest/runner.js";
import { pythonSyntax } from "./syntax/index.js";

const TASK_FILES: Record<string, string[]> = { tox: ["tox.ini", "tox.toml"], nox: ["noxfile.py"] };

export const python: Ecosystem = {
  name: "python",
  files: {
    extensions: ["py", "pyi", "pyx"],
    manifest: /^(pyproject\.toml|setup\.(py|cfg)|requirements\.txt|pytest\.ini|Pipfile|manage\.py)$/,
    locks: /(^|\/)(uv|poetry|pdm|Pipfile)\.lock$/,
    needsNoManifest: true,
    testSupport: /(^|\/)conftest\.py$|\.ambr$/i,
    tooling: /(^|\/)(noxfile|setup)\.py$/,
    settings: /\.(toml|ini|cfg)$/,
    caseSuffix: /\[.*\]$/s,
  },
  managers: [uv, poetry, pip],
  install: pythonInstall,
  runners: [pytest],
  commands: {
    programs: /^(python[\d.]*|pytest|pip3?|uv|poetry)$/,
    wrappers: [{ start: /^(uv|poetry|pdm|pipenv) run(?= )/, valued: /^(-p|--(with\S*|python|group|extra|package))$/ }],
    purposes: [
      ["lint", /^(python[\d.]* -m )?(pylint|ruff|flake8|black|isort|pre-commit)( |$)/],
      ["coverage", /^(python[\d.]* -m )?coverage (?!run)/],
      ["check", /^(python[\d.]* -m )?(mypy|pyright)( |$)/],
      ["test", /^(tox|nox)( |$)/],
    ],
    async reads({ words }) {
      const paths = Object.hasOwn(TASK_FILES, programOf(words)) ? TASK_FILES[programOf(words)] : undefined;
      return paths && { paths, commands: "" };
    },
  },
  packages: {
    async holds(files, outer) {
      return (
        dig(readToml(await files.text(joinPaths(outer, "pyproject.toml"))), "tool", "uv", "workspace") !== undefined
      );
    },
  },
  imports: {
    of: (names) => [`^\\s*(import|from) +${names}\\b`, `(import_module|importorskip|__import__)\\(["']${names}["'.]`],
    moduleOf: (path) => (posix.basename(path) === "__init__.py" ? posix.basename(posix.dirname(path)) : undefined),
  },
  failures: {
    missingDependency: /No module named|ImportError/,
    missingProgram: /python[\d.]*: No module named|Failed to spawn: |^Command not found: /m,
  },
  syntax: pythonSyntax,
};
