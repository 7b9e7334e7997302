import { folderOf } from "../../core/paths.js";
import type { TreeFiles } from "../../git/tree-files.js";
import { ANY_FILE, type Modules } from "../../project/ecosystem.js";
import { modulesIn } from "./modules.js";

const DYNAMIC = /"(os\/exec|go\/(parser|build)|plugin|golang\.org\/x\/tools\/[^"]*)"/;

/** A file is compiled with the rest of its folder, and a test with that folder's other tests too. */
export async function goPackages(files: TreeFiles): Promise<Modules> {
  const modules = await modulesIn(files);
  const foldersOf = (imported: string) =>
    modules
      .filter(({ path }) => `${imported}/`.startsWith(`${path}/`))
      .map(({ path, folder }) => [folder, imported.slice(path.length + 1)].filter(Boolean).join("/"));
  const isTest = (path: string) => path.endsWith("_test.go");
  return {
    namesOf: (path) => [`${isTest(path) ? "tests" : "package"} ${folderOf(path)}`],
    loadedBy: (path, text) => [
      `package ${folderOf(path)}`,
      ...(isTest(path) ? [`tests ${folderOf(path)}`] : []),
      ...[...text.matchAll(/["`]([^"`\s]+)["`]/g)].flatMap(([, name = ""]) =>
        foldersOf(name).map((folder) => `package ${folder}`),
      ),
      ...(DYNAMIC.test(text) ? [ANY_FILE] : []),
    ],
  };
}
