import { posix } from "node:path";
import { joinPaths } from "../../core/paths.js";
import { dig, readToml } from "../../environments/manifests.js";
import type { Ecosystem } from "../../project/ecosystem.js";
import { programOf } from "../../project/shell/calls.js";
import { pythonBehaviour } from "./behaviour/index.js";
import { djangoTest } from "./django/runner.js";
import { pythonInstall } from "./install.js";
import { pip, poetry, uv } from "./managers/managers.js";
import { pythonModules } from "./modules.js";
import { pythonMutation } from "./mutation.js";
import { pytest } from "./pytest/runner.js";
import { pythonSyntax } from "./syntax/index.js";
import { expandTasks, TASK_FILES, testTasks } from "./tasks.js";

const READ_BY: Record<string, string[]> = { tox: ["tox.ini", "tox.toml"], nox: ["noxfile.py"] };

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
  runners: [djangoTest, pytest],
  commands: {
    programs: /^(python[\d.]*|pytest|pip3?|uv|poetry)$/,
    wrappers: [{ start: /^(uv|poetry|pdm|pipenv) run(?= )/, valued: /^(-p|--(with\S*|python|group|extra|package))$/ }],
    purposes: [
      [
        "nothing",
        /^(python[\d.]* -m )?((uv )?pip3? (install|uninstall|list|freeze)|virtualenv|venv|uv (sync|venv)|(poetry|pdm|pipenv) (install|sync))( |$)/,
      ],
      ["lint", /^(python[\d.]* -m )?(pylint|ruff|flake8|black|isort|pre-commit)( |$)/],
      ["coverage", /^(python[\d.]* -m )?coverage (?!run)/],
      ["check", /^(python[\d.]* -m )?(mypy|pyright)( |$)/],
      ["test", /^(tox|nox)( |$)/],
    ],
    expand: expandTasks,
    customary: testTasks,
    scriptFiles: TASK_FILES,
    async reads({ words }) {
      const paths = Object.hasOwn(READ_BY, programOf(words)) ? READ_BY[programOf(words)] : undefined;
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
    modules: async () => pythonModules,
    reflection: "__(doc|annotations|(kw)?defaults)__|\\b(getdoc|pydoc|signature|getfullargspec|get_type_hints)[(.]",
    moduleOf: (path) => (posix.basename(path) === "__init__.py" ? posix.basename(posix.dirname(path)) : undefined),
  },
  failures: {
    assertion: /^(E +)?(AssertionError|Failed: DID NOT)|^E +assert /m,
    missingDependency: /No module named|ImportError/,
    missingProgram: /python[\d.]*: No module named|Failed to spawn: |^Command not found: /m,
  },
  syntax: pythonSyntax,
  mutation: pythonMutation,
  behaviour: pythonBehaviour,
};
