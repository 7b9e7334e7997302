import { mkdir, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Limit, Report, Suite } from "../core/evidence.js";
import { packagePath } from "../core/package.js";
import { isWithin } from "../core/paths.js";
import { redact } from "../core/secrets.js";
import { clip, decode } from "../core/text.js";
import { ecosystems } from "../ecosystems/ecosystems.js";
import type { Environment } from "../environments/environment.js";
import { writeCopy } from "../git/copy.js";
import { temporaryFolder } from "../git/temporary.js";
import { treeFiles } from "../git/tree-files.js";
import type { Trees } from "../git/trees.js";
import type { Project } from "../project/project.js";
import { PROGRESS_FILE, progressIn } from "../project/results/progress.js";
import { withPaths } from "../project/results/reports.js";
import type { RunOptions, Selection, Session } from "../project/runner.js";
import { readBack } from "../sandbox/read-back.js";
import { DEFAULT_LIMITS, type Exit, INSIDE, type Limits, type Mount, type Sandbox } from "../sandbox/sandbox.js";
import { languageOf } from "../syntax/parse.js";
import { freeze } from "./frozen-files.js";
import { fromProject, inProject, rolesByPath } from "./roles.js";
import type { Scope } from "./selection/scopes.js";
import { type IdPattern, selectable, withStableIds } from "./stable-ids.js";
import { SuiteQueue } from "./suite-queue.js";
import { type Expectation, LONGEST_SECONDS, SuiteClock } from "./time-limit.js";

const MAX_LOG_CHARACTERS = 600_000;
const MAX_MESSAGE_CHARACTERS = 4000;

/** Everything needed to run a project's code. */
export interface PreparedProject {
  trees: Trees;
  project: Project;
  environment: Environment;
  sandbox: Sandbox;
  limits: Limits;
  /** The user has set the time limit, which then holds as it is. */
  hasStatedTime?: boolean;
  /** It has today's dependencies, and those of the base's time have not been weighed against them. */
  isUndated?: boolean;
  signal: AbortSignal;
  /** What runs where the whole suite would. */
  scope?: Scope;
  /** The test IDs that differ from run to run. */
  unstableIds?: readonly IdPattern[];
}

/** A tree, and where it runs. */
export interface Side {
  prepared: PreparedProject;
  tree: string;
}

/** What the commands of one session did. */
export interface Transcript {
  /** The first that is not 0. */
  exit_code: number;
  limit?: Limit;
  running?: string[];
  altered: string[];
  log: string;
  duration_ms: number;
}

/** Gives `work` a fresh copy of a tree in the sandbox, with no network and with its tests read-only. */
export async function inSession<T>(
  prepared: PreparedProject,
  tree: string,
  work: (session: Session) => Promise<T>,
  clock?: SuiteClock,
): Promise<[T, Transcript]> {
  const { trees, project, environment, sandbox, limits, signal } = prepared;
  await using temporary = await temporaryFolder(trees.folder);
  const [copy, output] = [join(temporary.path, "src"), join(temporary.path, "out")];
  await mkdir(output);
  await writeCopy(trees, tree, copy);
  const dependencies = await environment.addInstalled(copy);
  const frozen = freeze(copy, await frozenPaths(prepared, tree));
  const mounts: Mount[] = [
    { source: copy, target: INSIDE.source, writable: true },
    { source: output, target: INSIDE.output, writable: true },
    { source: packagePath("dist/assets"), target: INSIDE.assets },
    ...frozen.mounts,
    ...dependencies,
  ];
  const exits: Exit[] = [];
  const spent = () => exits.reduce((sum, exit) => sum + exit.duration_ms, 0);
  const cwd = posix.join(INSIDE.source, project.folder);
  const follows = clock && !prepared.hasStatedTime && limits.seconds === DEFAULT_LIMITS.seconds;
  const sandboxed = await sandbox.open({
    ...environment.command,
    env: { CI: "1", NO_COLOR: "1", ...environment.command.env },
    mounts,
    network: false,
    limits: follows ? { ...limits, seconds: LONGEST_SECONDS } : limits,
    async isOverdue(outputBytes) {
      clock?.note(progressIn(decode((await readBack(output, PROGRESS_FILE)) ?? Buffer.alloc(0))));
      return Boolean(follows) && Boolean(clock?.isOverdue(outputBytes));
    },
    // Node warns of a signal with more than ten listeners, and a proof may have more sessions at once.
    signal: AbortSignal.any([signal]),
  });
  const session: Session = {
    files: await treeFiles(trees, tree, project.folder),
    cwd,
    builds: environment.builds,
    async exec(argv, { env, ...streams } = {}) {
      const exit = await sandboxed.exec({ argv, cwd, env: { ...env, ...environment.command.env }, ...streams });
      exits.push(exit);
      return exit;
    },
    noteProgress: (progress) => clock?.note(progress),
    async write(name, text) {
      // An earlier command may have left a link of this name.
      await writeFile(join(output, name), text, { flag: "wx" });
      return `${INSIDE.output}/${name}`;
    },
    async read(path) {
      const [inside, host] = isWithin(path, INSIDE.output) ? [INSIDE.output, output] : [INSIDE.source, copy];
      const bytes = await readBack(host, posix.relative(inside, path));
      return bytes && decode(bytes);
    },
  };
  // What a step leaves in the background has ended before the frozen files are looked at.
  const result = await work(session).finally(() => sandboxed[Symbol.asyncDispose]());
  const limit = exits.find((exit) => exit.limit)?.limit;
  return [
    result,
    {
      exit_code: exits.find(({ code }) => code !== 0)?.code ?? 0,
      limit,
      running: limit && clock?.progress?.running,
      altered: frozen.altered(),
      log: redact(clip(exits.map((exit) => exit.output).join(""), MAX_LOG_CHARACTERS)),
      duration_ms: spent(),
    },
  ];
}

/** Code before data, since only so many can be mounted. */
async function frozenPaths({ trees, project }: PreparedProject, tree: string): Promise<string[]> {
  const roleOf = rolesByPath(project);
  const isSetting = (path: string) => !path.includes("/") && ecosystems.some(({ files }) => files.settings?.test(path));
  const paths = [...(await trees.list(tree)).keys()].filter(
    (path) => roleOf(path) !== "source" || isSetting(inProject(project, path) ?? "/"),
  );
  const isCode = (path: string) => languageOf(path) !== undefined || isSetting(path);
  return [...paths.filter(isCode), ...paths.filter((path) => !isCode(path))];
}

/** Paths and IDs, in the selection and in the report, are from the repository's root. */
export async function runTests(
  { project, unstableIds = [] }: PreparedProject,
  session: Session,
  selection?: Selection,
  { bail, cover, changed, trace }: RunOptions = {},
): Promise<Report | undefined> {
  const own = (paths: string[]) => paths.flatMap((path) => inProject(project, path) ?? []);
  const asked = selection && selectable(selection, unstableIds);
  const chosen = asked && {
    ...asked,
    files: own(asked.files),
    ids: asked.ids && own(asked.ids),
    leftOut: asked.leftOut && own(asked.leftOut),
    ranIn: asked.ranIn?.map(([file, step]) => [inProject(project, file) ?? file, step] as const),
  };
  const report = await project.command.run(session, chosen, {
    bail,
    trace,
    cover: cover && own(cover),
    changed: changed && own(changed),
  });
  const fromRoot = report && withPaths(report, (name) => fromProject(project, name));
  return fromRoot && withStableIds(storable(fromRoot), unstableIds);
}

export type SuiteOptions = RunOptions & Expectation;

/** A file that only the patch has, or only the base, is no part of the other's scope. */
async function scopeIn({ scope, trees }: PreparedProject, tree: string): Promise<Selection | undefined> {
  if (!scope) return undefined;
  const listing = await trees.list(tree);
  return { ...scope, files: scope.files.filter((file) => listing.has(file)), hasPlainSteps: true };
}

const queues = new WeakMap<Trees, SuiteQueue>();

/** Each run has its own, so that no run waits for another's suites. */
function queueOf({ trees }: PreparedProject): SuiteQueue {
  const queue = queues.get(trees) ?? new SuiteQueue();
  queues.set(trees, queue);
  return queue;
}

export async function runSuite(
  prepared: PreparedProject,
  tree: string,
  selection?: Selection,
  options: SuiteOptions = {},
): Promise<Suite> {
  const { project } = prepared;
  const chosen = selection ?? (await scopeIn(prepared, tree));
  const run = (session: Session) => runTests(prepared, session, chosen, options);
  const start = () => inSession(prepared, tree, run, new SuiteClock(options));
  const [report, transcript] = await (chosen ? start() : queueOf(prepared).run(start));
  return {
    ...(report ?? { tests: [], load_errors: [], unfinished: [] }),
    ...transcript,
    complete: report !== undefined,
    tree,
    environment: prepared.environment.key,
    command: project.command.argv,
  };
}

/** With its messages as they may be stored. */
function storable(report: Report): Report {
  const kept = (message: string) => clip(redact(message), MAX_MESSAGE_CHARACTERS);
  return {
    ...report,
    tests: report.tests.map((test) => ({ ...test, message: test.message && kept(test.message) })),
    load_errors: report.load_errors.map((error) => ({ ...error, message: kept(error.message) })),
    endings: report.endings?.map((ending) => ({ ...ending, output: ending.output && kept(ending.output) })),
  };
}
