import { CONFIG_FILES } from "../core/config.js";
import { isWithin, pathMatcher } from "../core/paths.js";
import { ecosystems } from "../ecosystems/ecosystems.js";
import type { Project } from "../project/project.js";

export type PatchRole = "tests" | "configuration" | "source";

/** Helpers, fixtures and snapshots. An expected value that is kept in one is as much the test as its code is. */
const TEST_SUPPORT = [
  /(^|\/)(tests?|__(tests|mocks|snapshots|fixtures)__|fixtures|goldens?|test[-_]?(data|cases|utils?|helpers?|support))\//i,
  /^(specs?|testing|e2e|snapshots|\w+[-_]tests?)\//,
  /(^|\/)test[-_]?(utils?|helpers?|support)\.\w+$|\.(snap|snapshot|golden)$/i,
  ...ecosystems.flatMap(({ files }) => files.testSupport ?? []),
];

/** The path as the project's runner and package manager know it; undefined outside the project's folder. */
export function inProject({ folder }: Project, path: string): string | undefined {
  return isWithin(path, folder) ? path.slice(folder === "" ? 0 : folder.length + 1) : undefined;
}

export function fromProject({ folder }: Project, path: string): string {
  return folder === "" ? path : path === "" ? folder : `${folder}/${path}`;
}

export function isCollected(project: Project, path: string): boolean {
  const own = inProject(project, path);
  return own !== undefined && project.command.collects(own);
}

/** The role that `repopilot.yaml` gives a path, if any. */
export function statedRoles({ config }: Project): (path: string) => PatchRole | undefined {
  const matchers = (["configuration", "tests", "source"] as const).map(
    (role) => [role, pathMatcher(config.paths[role])] as const,
  );
  return (path) =>
    CONFIG_FILES.includes(path.toLowerCase()) ? "configuration" : matchers.find(([, matches]) => matches(path))?.[0];
}

export function isTestSupport(path: string): boolean {
  return TEST_SUPPORT.some((shape) => shape.test(path));
}

/** A file's role as far as its path tells. */
export function rolesByPath(project: Project): (path: string) => PatchRole {
  const stated = statedRoles(project);
  return (path) => stated(path) ?? (isCollected(project, path) || isTestSupport(path) ? "tests" : "source");
}
