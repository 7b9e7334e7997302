// A test program: its library, and the files that declare its tests.
import { posix } from "node:path";
import { withoutParameters } from "../../../core/evidence.js";
import { quoted } from "../../../core/shell.js";
import type { Session } from "../../../project/runner.js";
import { freshOutput } from "../../../project/shell/calls.js";
import { SOURCE } from "../sources.js";
import { type Target, testSourcesOf } from "./build.js";
import { FRAMEWORKS, type Framework } from "./frameworks.js";

export interface Program {
  target: Target;
  framework?: Framework;
  /** The file that stands for it. */
  file: string;
  /** The files that declare tests. */
  files: string[];
  placeOf(name: string): { id: string; file: string };
}

async function programOf(
  session: Session,
  target: Target,
  all: readonly Target[],
  linked: readonly Framework[],
): Promise<Program> {
  const paths = target.linked.filter((path) => SOURCE.test(path));
  const texts = await Promise.all(paths.map((path) => session.read(posix.join(session.cwd, path))));
  const declaredFor = (framework?: Framework) =>
    paths.flatMap((path, index) => framework?.declaredIn(texts[index] ?? "").map((name) => ({ name, path })) ?? []);
  const framework = linked.find((each) => declaredFor(each).length > 0) ?? linked[0];
  const declared = declaredFor(framework);
  const byName = new Map(declared.toReversed().map(({ name, path }) => [name, path]));
  const own = declared[0]?.path ?? testSourcesOf(target)[0] ?? paths[0] ?? `(${target.name})`;
  return {
    target,
    framework,
    file: own,
    files: [...new Set(declared.map(({ path }) => path))],
    placeOf(name) {
      // A template's cases are `name - int` or `name<int>`.
      const names = [name, withoutParameters(name), name.replace(/ - .*|<.*/, "")];
      const file = names.map((each) => byName.get(each)).find(Boolean) ?? own;
      // One file may be compiled into several programs, each with settings of its own.
      const isShared = all.some((other) => other !== target && other.isProgram && other.linked.includes(file));
      return { file, id: [file, ...(isShared ? [target.name] : []), name].join("::") };
    },
  };
}

/** The library is told by the program itself, since several of them name their macros alike. */
export async function programsOf(
  session: Session,
  built: readonly Target[],
  all: readonly Target[],
): Promise<Program[]> {
  const found = freshOutput();
  const paths = built.map(({ artifact = "" }) => quoted(artifact)).join(" ");
  const lines = FRAMEWORKS.map(
    ({ mark }, index) => `grep -lE ${quoted(mark)} ${paths} /dev/null | sed 's/^/${index} /'`,
  );
  const script = await session.write(
    posix.basename(freshOutput()),
    `export LC_ALL=C\n{\n${lines.join("\n")}\n} > ${found}\n`,
  );
  await session.exec(["sh", script]);
  const marks = new Set((await session.read(found))?.split("\n"));
  const programs: Program[] = [];
  for (const target of built) {
    const linked = FRAMEWORKS.filter((_, index) => marks.has(`${index} ${target.artifact}`));
    programs.push(await programOf(session, target, all, linked));
  }
  return programs;
}
