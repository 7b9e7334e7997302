import { realpath } from "node:fs/promises";
import { dirname } from "node:path";
import which from "which";
import type { TreeFiles } from "../git/tree-files.js";
import { INSIDE } from "../sandbox/sandbox.js";
import type { Host, PackageManager, Recipe } from "./package-manager.js";
import { probe } from "./probe.js";
import {
  forTests,
  groupRequirements,
  pythonDependencies,
  REQUIREMENTS_FILE,
  readPyproject,
} from "./python-manifests.js";

const VENV = `${INSIDE.environment}/venv`;
const DESCRIBE =
  "import os, sys; print(sys.base_prefix, os.path.realpath(sys.executable), sys.version.split()[0], sep='\\n')";

/** Everything but the set-up commands, and the path of the user's uv if they have it. */
async function interpreter(host: Host): Promise<Omit<Recipe, "setup"> & { uv?: string }> {
  const [prefix = "", program = "", version = ""] = await probe(host, "python3", "-I", "-S", "-c", DESCRIBE);
  const found = await which("uv", { path: host.env.PATH, nothrow: true });
  const uv = found ? await realpath(found) : undefined;
  return {
    uv,
    toolchain: {
      paths: uv ? [prefix, uv] : [prefix],
      bin: [dirname(program)],
      image: `python:${version.split(".", 2).join(".")}`,
    },
    version: `python ${version}`,
    env: {
      VIRTUAL_ENV: VENV,
      UV_PROJECT_ENVIRONMENT: VENV,
      UV_PYTHON_DOWNLOADS: "never",
      UV_COMPILE_BYTECODE: "1",
      UV_LINK_MODE: "copy",
    },
    path: [`${VENV}/bin`],
  };
}

async function requirementsOf(files: TreeFiles): Promise<string[]> {
  const pyproject = readPyproject(await files.text("pyproject.toml"));
  const { dependencies, "optional-dependencies": extras } = pyproject.project;
  const chosen = forTests(Object.keys(extras));
  const isPackage = pyproject["build-system"] !== undefined || files.has("setup.py");
  const lists = files.paths.filter(
    (path) => REQUIREMENTS_FILE.test(path) && /^(requirements\/|tests?\/)?[^/]*$/.test(path),
  );
  return [
    ...(isPackage
      ? ["-e", chosen.length > 0 ? `.[${chosen.join(",")}]` : "."]
      : [...dependencies, ...chosen.flatMap((name) => extras[name] ?? [])]),
    ...forTests(Object.keys(pyproject["dependency-groups"])).flatMap((name) => groupRequirements(pyproject, name)),
    ...lists.filter((path) => /^requirements\.txt$|test|dev/.test(path)).flatMap((path) => ["-r", path]),
    "pytest",
  ];
}

const python = {
  ecosystem: "python",
  isManifest: (path) =>
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|uv\.lock|uv\.toml)$/.test(path) || REQUIREMENTS_FILE.test(path),
  dependencies: pythonDependencies,
} satisfies Partial<PackageManager>;

export const uv: PackageManager = {
  ...python,
  name: "uv",
  detect: async (files) => (files.has("uv.lock") ? "uv.lock is there" : undefined),
  async recipe(files, host) {
    const { uv: own, ...recipe } = await interpreter(host);
    const pyproject = readPyproject(await files.text("pyproject.toml"));
    const groups = forTests(Object.keys(pyproject["dependency-groups"])).flatMap((name) => ["--group", name]);
    const extras = forTests(Object.keys(pyproject.project["optional-dependencies"])).flatMap((name) => [
      "--extra",
      name,
    ]);
    // Only uv reads its lock file, so a user without it gets one for this set-up.
    const program = own ?? `${INSIDE.environment}/uv/bin/uv`;
    const fetchUv = [["python3", "-m", "pip", "install", "--quiet", "--target", `${INSIDE.environment}/uv`, "uv"]];
    const sync = [program, "sync", "--frozen", "--python", "python3", "--no-default-groups", ...groups, ...extras];
    return { ...recipe, setup: [...(own ? [] : fetchUv), sync, [program, "pip", "install", "pytest"]] };
  },
};

export const pip: PackageManager = {
  ...python,
  name: "pip",
  detect: async () => "there is no lock file",
  async recipe(files, host) {
    const { uv: own, ...recipe } = await interpreter(host);
    const create = own ? [own, "venv", "--python", "python3", VENV] : ["python3", "-m", "venv", VENV];
    const installer = own ? [own, "pip"] : ["python", "-m", "pip"];
    return { ...recipe, setup: [create, [...installer, "install", ...(await requirementsOf(files))]] };
  },
};
