import { realpath } from "node:fs/promises";
import which from "which";
import { unique } from "../../../core/collections.js";
import { optional, quoted, shellLine } from "../../../core/shell.js";
import { dig, entriesOf, stringsOf } from "../../../environments/manifests.js";
import {
  BUILD_CACHE,
  type DetectableManager,
  type Host,
  type Recipe,
  TOOLS,
} from "../../../environments/package-manager.js";
import { provideTool } from "../../../environments/toolchains/provide.js";
import { likelyVersion, requirement } from "../../../environments/toolchains/versions.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { dateFlags } from "./dated.js";
import { pythonDependencies, REQUIREMENTS_FILE } from "./dependencies.js";
import { PYTHON, pythonRequirements, rangeOfSpecifier } from "./interpreter.js";
import { type Pyproject, readPyproject } from "./pyproject.js";
import { forTests, furtherExtras, isPackage, lockedVersions, OTHER_LOCKS, requirementsOf } from "./requirements.js";

const MANIFEST = /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry|pdm)\.(lock|toml)|tox\.ini|Pipfile(\.lock)?)$/;
const NATIVE_BACKEND = /maturin|mesonpy|scikit_build/;

/** Steps that install a compiled project's build tools, and steps that compile each copy with them. */
async function nativeSteps(
  files: TreeFiles,
  pyproject: Pyproject,
  install: string,
): Promise<Pick<Recipe, "finish" | "builds">> {
  const { requires = ["setuptools"], "build-backend": backend = "" } = pyproject["build-system"] ?? {};
  const buildTools = `${install} ${shellLine(...requires, "pip")}`;
  if (NATIVE_BACKEND.test(backend)) {
    const wheel = `python -m pip install -q --no-index --no-deps --no-build-isolation --target ${BUILD_CACHE}/python .`;
    return {
      finish: [buildTools, optional(shellLine("python", "-m", "pip", "uninstall", "-y", pyproject.project.name ?? ""))],
      builds: [wheel],
    };
  }
  const hasModules = /ext_modules|rust_extensions|cffi_modules/.test((await files.text("setup.py")) ?? "");
  if (!hasModules && !dig(pyproject.tool, "setuptools", "ext-modules")) return { finish: [], builds: [] };
  const setup = files.has("setup.py") ? "setup.py" : quoted("-cfrom setuptools import setup; setup()");
  return { finish: [buildTools], builds: [`python ${setup} -q build_ext --inplace`] };
}

/** A project that holds setuptools below 64 cannot be installed as editable, so it is built with a later one. */
function withLaterSetuptools({ project, "build-system": system }: Pyproject, install: string) {
  const pinned = system?.requires.find((each) => /^setuptools\s*[<>=~!]/i.test(each));
  const allowed = requirement(rangeOfSpecifier(pinned?.replace(/^\w+|;.*/g, "") ?? ""), "");
  const isTooOld = !likelyVersion([...allowed, ...requirement(">=64", "")]);
  if (!system || !isTooOld || !project.name || !install.startsWith("uv ")) return { tools: [], install };
  const others = system.requires.filter((each) => each !== pinned);
  return {
    tools: [`${install} ${shellLine("setuptools>=64,<70", "wheel", ...others)}`],
    install: `${install} --no-build-isolation-package ${quoted(project.name)}`,
  };
}

interface Installer {
  /** Set if uv must be fetched for a user who lacks it. Others use it too when the user has it, since it is quicker than pip. */
  needsUv?: boolean;
  tools?: (python: string) => string[];
  setup(install: string, pyproject: Pyproject): string[];
}

async function recipeOf(files: TreeFiles, host: Host, installer: Installer): Promise<Recipe> {
  const { toolchain, label: version, installation } = await provideTool(host, PYTHON, await pythonRequirements(files));
  const pyproject = readPyproject(await files.text("pyproject.toml"));
  const found = host.usesImage ? null : await which("uv", { path: host.env.PATH, nothrow: true });
  // A version manager's shim would not work inside.
  const ownUv = found && !found.includes("/shims/") ? await realpath(found) : undefined;
  const python = quoted(installation?.program ?? "python3");
  const getUv = ownUv
    ? [`mkdir -p ${TOOLS}/bin && ln -sf ${quoted(ownUv)} ${TOOLS}/bin/uv`]
    : installer.needsUv || host.asOf
      ? [`${python} -m pip install -q --ignore-requires-python --target ${TOOLS} uv`]
      : [];
  const dated = dateFlags(host.asOf);
  const install = getUv.length > 0 ? shellLine("uv", "pip", "install", "-q", ...dated) : "python -m pip install -q";
  const editable = withLaterSetuptools(pyproject, install);
  const native = await nativeSteps(files, pyproject, install);
  const plugins = files.has("manage.py") ? ["pytest", "pytest-django"] : ["pytest"];
  return {
    toolchain: { ...toolchain, paths: [...toolchain.paths, ...(ownUv ? [ownUv] : [])] },
    version,
    tools: [
      ...getUv,
      getUv.length > 0
        ? `${shellLine("uv", "venv", "-q", "--seed", ...dated)} --python ${python} .venv`
        : `${python} -m venv .venv`,
      ...(installer.tools?.(python) ?? []),
      ...editable.tools,
    ],
    setup: installer.setup(editable.install, pyproject),
    finish: [
      // Both leave alone a version that the project has installed.
      `${install} ${plugins.join(" ")} coverage || ${install} ${plugins.join(" ")}`,
      `python ${INSIDE.assets}/python/relink.py ${install}`,
      optional(`python ${INSIDE.assets}/python/repopilot_bytecode.py`),
      ...native.finish,
    ],
    builds: native.builds,
    env: {
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      UV_PYTHON_DOWNLOADS: "never",
      UV_COMPILE_BYTECODE: "1",
      UV_LINK_MODE: "copy",
      POETRY_VIRTUALENVS_IN_PROJECT: "true",
      POETRY_KEYRING_ENABLED: "false",
    },
    offlineEnv: {
      UV_NO_SYNC: "1",
      UV_OFFLINE: "1",
      ...(native.builds.length > 0 && { PYTHONPATH: `${BUILD_CACHE}/python` }),
    },
    path: [".venv/bin", `${TOOLS}/bin`],
    // An editable install lists the packages that it found.
    inputs:
      isPackage(files, pyproject) && unique(files.paths.filter((path) => /^(src\/)?[^/]+\/__init__\.py$/.test(path))),
  };
}

const python = {
  ecosystem: "python",
  isManifest: (path) => MANIFEST.test(path) || REQUIREMENTS_FILE.test(path),
  dependencies: pythonDependencies,
} satisfies Partial<DetectableManager>;

export const uv: DetectableManager = {
  ...python,
  name: "uv",
  resolvesAsOf: (files) => !files.has("uv.lock"),
  async detect(files) {
    if (files.has("uv.lock")) return "uv.lock is there";
    const settings = dig(readPyproject(await files.text("pyproject.toml")).tool, "uv");
    return ["sources", "workspace", "dev-dependencies"].some((key) => dig(settings, key))
      ? "pyproject.toml has its settings"
      : undefined;
  },
  recipe: (files, host) =>
    recipeOf(files, host, {
      needsUv: true,
      setup(_install, { project, tool, "dependency-groups": groups }) {
        const names = [...Object.keys(groups), ...(dig(tool, "uv", "dev-dependencies") ? ["dev"] : [])];
        // What `uv run` would install.
        const defaults = stringsOf(dig(tool, "uv", "default-groups") ?? "dev");
        const usual = names.filter((name) => defaults.includes(name) || dig(tool, "uv", "default-groups") === "all");
        const flags = [
          ...(files.has("uv.lock") ? ["--frozen"] : dateFlags(host.asOf)),
          ...(dig(tool, "uv", "workspace") ? ["--all-packages"] : []),
          ...unique([...usual, ...forTests(names)]).flatMap((name) => ["--group", name]),
          ...forTests(Object.keys(project["optional-dependencies"])).flatMap((name) => ["--extra", name]),
        ];
        return [
          shellLine("uv", "sync", "-q", "--inexact", "--python", ".venv/bin/python", "--no-default-groups", ...flags),
        ];
      },
    }),
};

export const poetry: DetectableManager = {
  ...python,
  name: "poetry",
  async detect(files) {
    if (files.has("poetry.lock")) return "poetry.lock is there";
    return dig(readPyproject(await files.text("pyproject.toml")).tool, "poetry")
      ? "pyproject.toml has its settings"
      : undefined;
  },
  recipe: (files, host) =>
    recipeOf(files, host, {
      needsUv: true,
      tools: (program) => [
        `uv venv -q --python ${program} ${TOOLS}/poetry`,
        `UV_COMPILE_BYTECODE=0 uv pip install -q --python ${TOOLS}/poetry poetry`,
        `mkdir -p ${TOOLS}/bin && ln -sf ../poetry/bin/poetry ${TOOLS}/bin/poetry`,
      ],
      setup(_install, { project, tool, "dependency-groups": groups }) {
        const keys = (key: string) => entriesOf(dig(tool, "poetry", key)).map(([name]) => name);
        const flags = [
          ...forTests([...keys("group"), ...Object.keys(groups)]).flatMap((name) => ["--with", name]),
          ...forTests([...keys("extras"), ...Object.keys(project["optional-dependencies"])]).flatMap((name) => [
            "--extras",
            name,
          ]),
        ];
        // An application often has no package of its own name, which Poetry takes for an error.
        return [shellLine("poetry", "install", "-n", "--no-root", ...flags), optional("poetry install -n --only-root")];
      },
    }),
};

export const pip: DetectableManager = {
  ...python,
  name: "pip",
  resolvesAsOf: (files) => !OTHER_LOCKS.some(files.has),
  async detect(files) {
    const lock = OTHER_LOCKS.find(files.has);
    return lock ? `it can install the versions in ${lock}` : "there is no lock file";
  },
  async recipe(files, host) {
    const [requirements, pins] = [await requirementsOf(files), await lockedVersions(files)];
    const constraints = `${INSIDE.environment}/constraints.txt`;
    const pinning = pins.length > 0 ? [`${shellLine("printf", "%s\\n", ...pins)} > ${constraints}`] : [];
    const flags = pins.length > 0 ? ["-c", constraints] : [];
    const extras = await furtherExtras(files);
    return recipeOf(files, host, {
      setup(install) {
        const line = (words: string[]) => `${install} ${shellLine(...flags, ...words)}`;
        // With the requirements again, so that an extra cannot replace a version that they hold.
        const more = extras.map((extra) => optional(line([...requirements, ...extra])));
        return requirements.length > 0 ? [...pinning, line(requirements), ...more] : [];
      },
    });
  },
};
