// Configures and builds a copy, and tells which targets it has.
import { availableParallelism } from "node:os";
import { posix } from "node:path";
import { z } from "zod";
import type { Report } from "../../../core/evidence.js";
import { quoted, shellLine } from "../../../core/shell.js";
import { jsonOf } from "../../../core/text.js";
import { MESSAGE_LIMIT, merged, resultOfExit } from "../../../project/results/reports.js";
import type { Session } from "../../../project/runner.js";
import { type Call, freshOutput, lineOf, type Word } from "../../../project/shell/calls.js";
import { DEFAULT_LIMITS } from "../../../sandbox/sandbox.js";
import { isTestSource } from "../sources.js";

const located = z.array(z.object({ path: z.string() })).default([]);
const codemodel = z.object({
  kind: z.literal("codemodel"),
  paths: z.object({ source: z.string(), build: z.string() }),
});
const reply = z.object({
  id: z.string(),
  name: z.string(),
  type: z.string(),
  artifacts: located,
  sources: located,
  dependencies: z.array(z.object({ id: z.string() })).default([]),
});

export interface Build {
  call: Call;
  /** The build folder. */
  folder: string;
  /** CMake's arguments, if RepoPilot configures the build. Otherwise the project's own steps have. */
  options?: readonly (Word | string)[];
}

export interface Target {
  name: string;
  isProgram: boolean;
  /** The path of what it makes, if that is a program or a module that one loads. */
  artifact?: string;
  /** From the session's folder. */
  sources: string[];
  /** Its own sources, and the tests among those of the libraries that it links. */
  linked: string[];
}

const shell = (session: Session, line: string) => session.exec(["sh", "-c", line]);

export function configureLine({ call, folder, options }: Build, ...more: string[]): string {
  const queries = quoted(`${folder}/.cmake/api/v1/query`);
  const words = options ? [...options, "-B", folder, "-G", "Ninja", ...more] : [folder];
  return `mkdir -p ${queries} && touch ${queries}/codemodel-v2 && (${lineOf(call, ["cmake", ...words])})`;
}

/** It goes on after a failure, so that one program's costs no other. */
export function buildLine({ call, folder }: Build, targets: readonly string[] = []): string {
  const jobs = String(Math.min(availableParallelism(), DEFAULT_LIMITS.cpus));
  const words = ["cmake", "--build", folder, "-j", jobs, ...(targets.length > 0 ? ["--target", ...targets] : [])];
  return `${lineOf(call, words)} -- -k$([ -f ${quoted(folder)}/build.ninja ] && echo 0)`;
}

function targetsOf(session: Session, replies: readonly unknown[]): Target[] {
  const paths = replies.map((each) => codemodel.safeParse(each).data?.paths).find(Boolean);
  const all = replies.flatMap((each) => reply.safeParse(each).data ?? []);
  const sourcesOf = ({ sources }: z.infer<typeof reply>) =>
    sources.map(({ path }) => posix.relative(session.cwd, posix.resolve(paths?.source ?? "/", path)));
  const libraries = new Map(
    all.filter(({ type }) => type.endsWith("_LIBRARY")).map((each) => [each.id, sourcesOf(each)]),
  );
  return all.map((each) => {
    const made = /^(EXECUTABLE|MODULE_LIBRARY)$/.test(each.type) ? each.artifacts[0] : undefined;
    const inherited = each.dependencies.flatMap(({ id }) => libraries.get(id) ?? []).filter(isTestSource);
    return {
      name: each.name,
      isProgram: each.type === "EXECUTABLE",
      artifact: made && posix.resolve(paths?.build ?? "/", made.path),
      sources: sourcesOf(each),
      linked: [...sourcesOf(each), ...inherited].filter((path) => session.files.has(path) || path.startsWith("../")),
    };
  });
}

/** The targets, or else what went wrong. */
export async function configure(session: Session, build: Build): Promise<Target[] | string> {
  const [folder, gathered] = [quoted(build.folder), freshOutput()];
  // A cached option would outlive a change of its default.
  const isEdited = `find . \\( -name CMakeLists.txt -o -name '*.cmake' \\) -newer ${folder}/CMakeCache.txt 2>/dev/null | grep -q .`;
  const lines = [
    ...(build.options ? [`if ${isEdited}; then rm ${folder}/CMakeCache.txt; fi`] : []),
    configureLine(build, "-DFETCHCONTENT_FULLY_DISCONNECTED=ON"),
    `for each in ${folder}/.cmake/api/v1/reply/*.json; do cat "$each"; printf '\\0'; done > ${gathered}`,
  ];
  const { code, output } = await shell(session, lines.join(" && "));
  const replies = code === 0 ? (await session.read(gathered))?.split("\0").map(jsonOf) : undefined;
  return replies ? targetsOf(session, replies) : output.slice(-MESSAGE_LIMIT);
}

/** The targets whose program is there. */
export async function builtAmong(session: Session, targets: readonly Target[]): Promise<Target[]> {
  const list = await session.write(
    posix.basename(freshOutput()),
    targets.map(({ artifact = "" }) => `${artifact}\n`).join(""),
  );
  const found = freshOutput();
  await shell(session, `while read -r each; do if [ -f "$each" ]; then echo "$each"; fi; done < ${list} > ${found}`);
  const present = new Set((await session.read(found))?.split("\n"));
  return targets.filter(({ artifact }) => artifact && present.has(artifact));
}

export const testSourcesOf = ({ sources, linked }: Target) => {
  const own = sources.filter((path) => linked.includes(path) && isTestSource(path));
  return own.length > 0 ? own : linked.filter(isTestSource);
};

/** Builds `wanted`, or all. Undefined if that works. */
export async function compile(session: Session, build: Build, all: readonly Target[], wanted?: readonly Target[]) {
  const before = wanted ?? (await builtAmong(session, all));
  const line = buildLine(
    build,
    wanted?.map(({ name }) => name),
  );
  const { code, output, limit } = await shell(session, line);
  if (code === 0) return undefined;
  if (limit) return merged([]);
  // A program that can no longer be built would still be there from the base.
  await shell(session, `${shellLine("rm", "-f", ...before.flatMap(({ artifact }) => artifact ?? []))}; ${line}`);
  const built = new Set(await builtAmong(session, all));
  const errors = output.replace(/^\[[ \d/%]+\].*\n|^\S*(c\+\+|cc|g\+\+|clang\S*) .*\n/gm, "");
  const message = errors.slice(Math.max(0, errors.search(/^.*(error:|undefined reference)/m))).slice(0, MESSAGE_LIMIT);
  const isLost = (target: Target) =>
    target.isProgram &&
    !built.has(target) &&
    (before.includes(target) || output.includes(`/${target.name}.dir/`) || built.size === 0);
  const files = new Set((wanted ?? all).filter(isLost).flatMap(testSourcesOf));
  const report: Partial<Report> =
    files.size > 0
      ? { load_errors: [...files].map((file) => ({ file, message })) }
      : { tests: [resultOfExit("(the build)", "(the build)", { code, output: message })] };
  return merged([report]);
}
