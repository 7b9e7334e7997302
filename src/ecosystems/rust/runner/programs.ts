// Runs compiled test programs, many to one command, since starting a sandbox can cost more than they do.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import type { TestResult } from "../../../core/evidence.js";
import { folderOf, joinPaths } from "../../../core/paths.js";
import { quoted, shellLine } from "../../../core/shell.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { byLine, resultOfExit } from "../../../project/results/reports.js";
import type { Selection, Session } from "../../../project/runner.js";
import { type Call, execCall } from "../../../project/shell/calls.js";
import type { TestProgram } from "./compile.js";
import { Libtest } from "./libtest.js";

interface Job {
  program: TestProgram;
  args: string[];
}

/** Each job's output and exit code. Undefined if the command was cut short. */
async function runJobs<J extends Job>(session: Session, call: Call, jobs: readonly J[]) {
  if (jobs.length === 0) return [];
  const mark = randomUUID();
  const lines = jobs.map(({ program: { folder, env, executable }, args }) => {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const libraries = `LD_LIBRARY_PATH=${quoted(posix.dirname(executable))}":$std"`;
    return `(cd ${quoted(folder)} && ${libraries} exec ${shellLine("env", ...variables, executable, ...args)}) 2>&1 </dev/null; ended $?`;
  });
  const prologue = [
    "worst=0",
    'std="$(rustc --print target-libdir)"',
    "export CARGO=cargo",
    `ended() { printf '\\n${mark} %s\\n' $1; [ $1 = 0 ] || worst=$1; }`,
  ];
  const script = await session.write(mark, [...prologue, ...lines, 'exit "$worst"\n'].join("\n"));
  const done: { output: Libtest; code: number }[] = [];
  let output = new Libtest();
  const onStdout = byLine((line) => {
    if (!line.startsWith(`${mark} `)) return output.add(line);
    done.push({ output, code: Number(line.slice(mark.length)) });
    output = new Libtest();
  });
  await execCall(session, call, ["sh", script], { onStdout });
  return done.length === jobs.length
    ? done.flatMap((result, index) => (jobs[index] ? [{ ...jobs[index], ...result }] : []))
    : undefined;
}

/** A test is named by the file of its innermost module that has one. */
function placeOf(files: TreeFiles, { root }: TestProgram, name: string): Pick<TestResult, "id" | "file"> {
  const parts = name.split("::");
  for (let length = parts.length - 1; length > 0; length--) {
    const stem = joinPaths(folderOf(root), ...parts.slice(0, length));
    const file = [`${stem}.rs`, `${stem}/mod.rs`].find((path) => files.has(path));
    if (file) return { file, id: [file, ...parts.slice(length)].join("::") };
  }
  return { file: root, id: `${root}::${name}` };
}

/** `harnessArgs` are the project's own filters and flags. */
export async function runPrograms(
  session: Session,
  call: Call,
  programs: readonly TestProgram[],
  harnessArgs: readonly string[],
  selection?: Selection,
): Promise<TestResult[] | undefined> {
  const lists = await runJobs(
    session,
    call,
    programs.map((program) => ({ program, args: [...harnessArgs, "--list"] })),
  );
  // Rust's own harness always answers, so silence means that something ended the program first.
  const hasOwnHarness = async ({ folder }: TestProgram) =>
    /harness\s*=\s*false/.test((await session.read(`${folder}/Cargo.toml`)) ?? "");
  if (!lists) return undefined;
  for (const { program, output, code } of lists)
    if (!output.listed && code === 0 && !(await hasOwnHarness(program))) return undefined;
  const flags = harnessArgs.filter((word) => /^--(include-ignored|ignored|test-threads=\d+)$/.test(word));
  const ids = selection?.ids && new Set(selection.ids);
  const isChosen = (program: TestProgram, name: string) =>
    !ids ||
    ids.has(placeOf(session.files, program, name).id) ||
    (selection?.canary !== undefined && name.includes(selection.canary));
  const batches = lists.flatMap(({ program, output }) => {
    const names = output.listed?.filter((name) => isChosen(program, name)) ?? [];
    return names.length > 0 ? [{ program, names, args: ids ? [...flags, "--exact", ...names] : [...harnessArgs] }] : [];
  });
  const runs = (await runJobs(session, call, batches))?.map((run) => {
    const [results, names] = [run.output.settled(run.code), new Set(run.names)];
    const isWhole = results?.length === names.size && results.every(({ name }) => names.delete(name));
    return { ...run, results: isWhole ? results : undefined };
  });
  // Where the output does not add up, each test gets a process of its own, so that a crash is that test's alone.
  const singles = (runs ?? []).flatMap(({ program, names, results }) =>
    results ? [] : names.map((name) => ({ program, name, args: [...flags, "--exact", name] })),
  );
  const alone = runs && (await runJobs(session, call, singles));
  if (!runs || !alone) return undefined;
  const results = [
    ...runs.flatMap(({ program, results = [] }) => results.map((result) => ({ program, ...result }))),
    ...alone.map(({ program, name, output, code }) => ({ program, ...output.alone(name, code) })),
  ];
  return [
    ...results.map(({ program, name, outcome, message }) => ({
      ...placeOf(session.files, program, name),
      outcome,
      message,
    })),
    // A program with a harness of its own has just run in full.
    ...lists
      .filter(({ output }) => !output.listed)
      .map(({ program: { root }, output, code }) => resultOfExit(root, root, { code, output: output.tail })),
  ];
}
