// Presents all of a project's runners and folders as one runner and one command.
import { posix } from "node:path";
import { unique } from "../core/collections.js";
import type { Report } from "../core/evidence.js";
import { isNamed, isWithin, joinPaths } from "../core/paths.js";
import { inFolder } from "../core/shell.js";
import { filesIn } from "../git/tree-files.js";
import type { Exit } from "../sandbox/sandbox.js";
import { runBuilds } from "./builds.js";
import { type Part, scriptConfiguration } from "./plan.js";
import { merged, resultOfExit } from "./results/reports.js";
import { ecosystemOf } from "./roots.js";
import type { Runner, RunOptions, Selection, Session, TestCommand } from "./runner.js";

const inPart = ({ folder }: Part, path: string) => path.slice(folder === "" ? 0 : folder.length + 1);

/** The parts that a file belongs to: the innermost around it, of those that know its language. */
function ownersOf(parts: readonly Part[], path: string): Part[] {
  const around = parts.filter(({ folder }) => isWithin(path, folder));
  const fluent = around.filter(({ runner }) => runner.ecosystem === ecosystemOf(path));
  const candidates = fluent.length > 0 ? fluent : around;
  const depth = Math.max(...candidates.map(({ folder }) => folder.length));
  return candidates.filter(({ folder }) => folder.length === depth);
}

/** `line` is the stated test command, if there is one. */
export function combinedRunner(parts: readonly Part[], line: string | undefined): Runner {
  const runners = unique(parts.map(({ runner }) => runner));
  const loaded = new Set(parts.flatMap(({ folder, loads = [] }) => loads.map((path) => joinPaths(folder, path))));
  const usesScripts = runners.some(({ ecosystem }) => ecosystem === "node" || !ecosystem);
  return {
    name: runners.map(({ name }) => name).join(" and "),
    ecosystem: runners[0]?.ecosystem,
    async configurationIn(path, text) {
      if (loaded.has(path)) return text;
      const views = parts.map(
        (part) => [part.runner, isWithin(path, part.folder) ? inPart(part, path) : path] as const,
      );
      const distinct = [...new Map(views.map((view) => [`${view[0].name} ${view[1]}`, view])).values()];
      const scripts =
        usesScripts && isNamed(path, "package.json")
          ? [scriptConfiguration(text, `npm test\n${line ?? "npm run test:unit"}`)]
          : [];
      return (
        await Promise.all([...distinct.map(([runner, own]) => runner.configurationIn(own, text)), ...scripts])
      ).join("");
    },
    async graft(path, source, tests) {
      const [part] = ownersOf(parts, path);
      return (part?.graft ?? part?.runner.graft)?.(path, source, tests);
    },
    plantCanary: async (path, text, name) => ownersOf(parts, path)[0]?.runner.plantCanary(path, text, name),
  };
}

/** A runner that could not be started has loaded no test. */
function notInstalled({ runner }: Part, exit: Exit | undefined): Report | undefined {
  if (exit?.code !== 127 || !/^.*(not found|No such file or directory)\s*$/.test(exit.output)) return undefined;
  return merged([{ load_errors: [{ file: "", message: `${runner.name} is not installed: ${exit.output.trim()}` }] }]);
}

async function runPart(part: Part, session: Session, selection?: Selection, options?: RunOptions) {
  const { folder } = part;
  let last: Exit | undefined;
  const inner: Session = {
    ...session,
    files: filesIn(session.files, folder),
    cwd: posix.join(session.cwd, folder),
    async exec(argv, settings) {
      last = await session.exec(
        folder === "" ? argv : ["sh", "-c", inFolder(folder, 'exec "$@"'), "sh", ...argv],
        settings,
      );
      return last;
    },
  };
  const cover = options?.cover?.filter((path) => isWithin(path, folder)).map((path) => inPart(part, path));
  const report = await part.run(inner, selection, { ...options, cover: cover?.length ? cover : undefined });
  return { report: report ?? notInstalled(part, last), last };
}

function fromPart({ folder }: Part, report: Report): Report {
  if (folder === "") return report;
  // Only a name's first piece is a path: the rest must stay as it is.
  const outer = (name: string) => name.replace(/^.*?(?=::|$)/s, (path) => joinPaths(folder, path));
  return {
    tests: report.tests.map((test) => ({ ...test, id: outer(test.id), file: outer(test.file) })),
    load_errors: report.load_errors.map((error) => ({ ...error, file: outer(error.file) })),
    unfinished: report.unfinished.map(outer),
    unrun:
      report.unrun && Object.fromEntries(Object.entries(report.unrun).map(([file, lines]) => [outer(file), lines])),
  };
}

/** A part's share of a selection: "none", or undefined if it must run whole. */
function shareOf(parts: readonly Part[], part: Part, selection: Selection): Selection | "none" | undefined {
  const files = selection.files.filter((file) => ownersOf(parts, file).includes(part));
  const isOrphan = (file: string) => ownersOf(parts, file).length === 0;
  // Of two runners in one folder, neither may be given the other's files.
  if (selection.files.some(isOrphan) || files.some((file) => ownersOf(parts, file).length > 1)) return undefined;
  if (files.length === 0) return "none";
  const owned = new Set(files);
  const ids = selection.ids?.filter((id) => owned.has(id.split("::", 1)[0] ?? ""));
  return { ...selection, files: files.map((file) => inPart(part, file)), ids: ids?.map((id) => inPart(part, id)) };
}

/** `builds` are the shell lines that the test scripts run first. */
export function combinedCommand(parts: readonly Part[], builds: readonly string[], why: string): TestCommand {
  const lines = parts.map(({ folder, argv }) => (folder === "" ? argv : [`(in ${folder})`, ...argv]));
  return {
    argv: lines.flatMap((words, index) => (index > 0 ? ["&&", ...words] : words)),
    why,
    collects: (path) => parts.some((part) => isWithin(path, part.folder) && part.collects(inPart(part, path))),
    async run(session, selection, options) {
      const failure = await runBuilds(session, builds);
      if (failure) return { tests: [], load_errors: [failure], unfinished: [] };
      const reports: Partial<Report>[] = [];
      for (const part of parts) {
        const share = selection && shareOf(parts, part, selection);
        if (share === "none") continue;
        const { report, last } = await runPart(part, session, share, options);
        if (!report || (report.exit_code_only && parts.length === 1)) return report;
        const name = `(${part.argv.join(" ").replaceAll("/", " ")})`;
        const own = report.exit_code_only && last ? merged([{ tests: [resultOfExit(name, name, last)] }]) : report;
        reports.push(fromPart(part, own));
        if (options?.bail && own.tests.some(({ outcome }) => outcome === "failed")) break;
      }
      return merged(reports);
    },
  };
}
