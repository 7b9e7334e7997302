import { dirname, posix } from "node:path";
import { readPackageJson } from "./package-json.js";
import type { PackageManager } from "./package-manager.js";
import { probe } from "./probe.js";

export const npm: PackageManager = {
  name: "npm",
  ecosystem: "node",
  detect: async (files) => (files.has("package.json") ? "package.json is there" : undefined),
  isManifest: (path) => /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|\.npmrc)$/.test(path),

  dependencies(path, text) {
    if (posix.basename(path) !== "package.json") return [];
    const { dependencies, devDependencies, optionalDependencies } = readPackageJson(text);
    const all = { ...dependencies, ...devDependencies, ...optionalDependencies };
    return Object.entries(all).map(([name, version]) => ({ name, version, imports: [name] }));
  },

  async recipe(files, host) {
    const [program = "", version = ""] = await probe(host, "node", "-p", "process.execPath + '\\n' + process.version");
    const manifest = (await files.text("package.json")) ?? "";
    const needsInstall =
      "workspaces" in readPackageJson(manifest) || this.dependencies("package.json", manifest).length > 0;
    const install = files.has("package-lock.json") ? "ci" : "install";
    return {
      toolchain: {
        paths: [dirname(dirname(program))],
        bin: [dirname(program)],
        image: `node:${Number.parseInt(version.slice(1), 10)}`,
      },
      version: `node ${version}`,
      setup: needsInstall ? [["npm", install, "--no-audit", "--no-fund"]] : [],
      env: {},
      path: [],
    };
  },
};
