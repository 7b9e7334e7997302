// Follows `make` and `just`.
import { joinPaths } from "../../core/paths.js";
import { quoted } from "../../core/shell.js";
import { filesIn, type TreeFiles } from "../../git/tree-files.js";
import { type CustomaryCommand, type Follower, UNKNOWN } from "../../project/ecosystem.js";
import { type Call, flagsAndOperands, programOf, textsIn, valuesOf, type Word } from "../../project/shell/calls.js";
import { type Dialect, expanded, readTaskFile, recipeOf } from "./task-files.js";

/** In the order in which they are looked for. */
const FILES: Record<Dialect, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};
const TEST_TARGETS = ["test", "tests", "check"];
const MOST_NESTED_CALLS = 8;

export const TASK_FILES = /(^|\/)((GNU)?makefile|\.?justfile)$/i;

/** What a call of either would read and run. Paths are from the call's folder. */
async function requestOf(words: readonly Word[], all: TreeFiles) {
  const dialect = (["make", "just"] as const).find((name) => name === programOf(words).replace(/^gmake$/, "make"));
  if (!dialect) return undefined;
  const folder = joinPaths(valuesOf(words, /^(-C|--directory)$/)[0] ?? "");
  const files = filesIn(all, folder);
  const named = valuesOf(words, /^(-f|--(make|just)?file)$/);
  const candidates = named.length > 0 ? named : FILES[dialect];
  const text = (await files.text(candidates.find(files.has) ?? "")) ?? "";
  const included = [...text.matchAll(/^(?:-?include|import\??) +(.*)/gm)].flatMap(([, list = ""]) =>
    list.replace(/["']/g, "").trim().split(/\s+/),
  );
  const file = readTaskFile(
    [text, ...(await Promise.all(included.filter(files.has).map(files.text)))].join("\n"),
    dialect,
  );
  const operands = textsIn(flagsAndOperands(words.slice(1), /^-[Cfj]$/).operands);
  for (const [name = "", value = ""] of operands
    .filter((word) => word.includes("="))
    .map((word) => word.split(/=(.*)/s)))
    file.variables.set(name, value);
  const goals = operands.filter((word) => !word.includes("="));
  const lines = recipeOf(file, goals, dialect);
  const exports = file.exported.map(
    (name) => `export ${name}=${quoted(expanded(file.variables.get(name) ?? "", file, dialect))}; `,
  );
  return {
    folder,
    goals,
    paths: [...candidates, ...included].map((path) => joinPaths(folder, path)),
    lines: lines?.map((line) => exports.join("") + line),
    isExact: file.isPlain && included.every(files.has) && !lines?.some((line) => line.includes(UNKNOWN)),
  };
}

export async function expandMake(call: Call, follower: Follower): Promise<Call[] | undefined> {
  const request = await requestOf(call.words, filesIn(follower.files, call.folder));
  if (!request?.lines || call.scripts.length > MOST_NESTED_CALLS || !(request.isExact || follower.isLenient))
    return undefined;
  const place = {
    ...call,
    folder: joinPaths(call.folder, request.folder),
    scripts: [...call.scripts, request.goals.join(" ")],
    reads: [...call.reads, ...request.paths.map((path) => joinPaths(call.folder, path))],
  };
  // Each line has a shell of its own.
  const calls = (await Promise.all(request.lines.map((line) => follower.line(line, place)))).flat();
  return follower.isLenient || (await Promise.all(calls.map(follower.isRunner))).includes(true) ? calls : undefined;
}

export async function readByMake({ words }: Call, files: TreeFiles) {
  const request = await requestOf(words, files);
  const start = request?.folder ? `cd ${quoted(request.folder)} && ` : "";
  return request && { paths: request.paths, commands: (request.lines ?? []).map((line) => start + line).join("\n") };
}

export async function testTargets(all: TreeFiles, folder: string): Promise<CustomaryCommand[]> {
  const found = (["make", "just"] as const).map(async (dialect) => {
    const path = FILES[dialect].map((name) => joinPaths(folder, name)).find(all.has);
    const { rules } = readTaskFile((path && (await all.text(path))) ?? "", dialect);
    const target = TEST_TARGETS.find((name) => rules.some(({ targets }) => targets.includes(name)));
    return target ? [{ line: `${dialect} ${target}`, why: `${path} has the target ${target}`, isTestTask: true }] : [];
  });
  return (await Promise.all(found)).flat();
}
