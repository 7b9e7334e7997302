import { posix } from "node:path";
import { CONFIG_FILES } from "../core/config.js";
import { isWithin, pathMatcher } from "../core/paths.js";
import type { Project } from "../runners/project.js";

export type Role = "tests" | "configuration" | "source";

const TEST_SUPPORT = /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata)\/|(^|\/)conftest\.py$/;

/** The path as the project's runner and package manager know it; undefined outside the project's folder. */
export function inProject({ folder }: Project, path: string): string | undefined {
  return isWithin(path, folder) ? path.slice(folder === "" ? 0 : folder.length + 1) : undefined;
}

export function fromProject({ folder }: Project, path: string): string {
  return folder === "" ? path : path === "" ? folder : `${folder}${posix.sep}${path}`;
}

export function isCollected(project: Project, path: string): boolean {
  const own = inProject(project, path);
  return own !== undefined && project.command.collects(own);
}

/** The role that `repopilot.yaml` gives a path, if any. */
export function statedRoles({ config }: Project): (path: string) => Role | undefined {
  const matchers = (["configuration", "tests", "source"] as const).map(
    (role) => [role, pathMatcher(config.paths[role])] as const,
  );
  return (path) => (CONFIG_FILES.includes(path) ? "configuration" : matchers.find(([, matches]) => matches(path))?.[0]);
}

/** A file's role as far as its path tells. */
export function rolesByPath(project: Project): (path: string) => Role {
  const stated = statedRoles(project);
  return (path) => stated(path) ?? (isCollected(project, path) || TEST_SUPPORT.test(path) ? "tests" : "source");
}
