import { unique } from "../../../core/collections.js";
import type { Report } from "../../../core/evidence.js";
import { escapeRegExp } from "../../../core/text.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { unrunInLcov } from "../../../project/results/coverage.js";
import { reportOfEvents } from "../../../project/results/events.js";
import type { Selection, Session } from "../../../project/runner.js";
import { CODE } from "./settings.js";

/** Far below the size that one argument may have. */
const LONGEST_PATTERN = 20_000;

/** Each selected test's ID without its file. */
export function namesIn({ ids }: Selection): string[] | undefined {
  return ids?.map((id) => id.split("::").slice(1).join("::"));
}

/** A pattern that matches the outermost or innermost name of each selected test, if they fit in one. */
export function namePattern({ ids, canary }: Selection, which: "outermost" | "innermost"): string | undefined {
  const names = ids?.map(
    (id) =>
      id
        .split("::")
        .slice(1)
        .at(which === "outermost" ? 0 : -1)
        ?.replace(/ #\d+$/, "") ?? "",
  );
  // A name such as `(top level)` is ours, or the runner's, and no test's own.
  if (!names || names.some((name) => /^(\(.*\))?$/.test(name))) return undefined;
  const any = unique(names)
    .map((name) => escapeRegExp(name).replaceAll("\n", "\\n"))
    .join("|");
  if (any.length > LONGEST_PATTERN || any.includes("\0")) return undefined;
  return `${which === "outermost" ? `^(?:${any})($|::| #\\d+$)` : `(?:${any})( #\\d+)?$`}${canary ? `|${canary}` : ""}`;
}

/** The file that a compiled one, such as dist/a.test.js, was made from. */
function sourceOf(files: TreeFiles, path: string): string {
  if (files.has(path) || !CODE.test(path)) return path;
  const inner = path.slice(path.indexOf("/") + 1);
  const candidates = [path, inner, `src/${inner}`, `test/${inner}`, `tests/${inner}`].flatMap((each) => [
    each.replace(/js$/, "ts"),
    each.replace(/js$/, "tsx"),
    each,
  ]);
  return candidates.find((each) => files.has(each)) ?? path;
}

/** The report in an events file, with the coverage in a folder if that was measured. */
export async function readReport(session: Session, events: string, coverage?: string): Promise<Report | undefined> {
  const report = bySource(session.files, reportOfEvents(await session.read(events)));
  const lcov = coverage && (await session.read(`${coverage}/lcov.info`));
  return report && lcov ? { ...report, unrun: unrunInLcov(lcov) } : report;
}

/** Tests that ran compiled are named after their sources, which are what a patch changes. */
function bySource(files: TreeFiles, report: Report | undefined): Report | undefined {
  const sources = new Map(
    unique(report?.tests.map(({ file }) => file) ?? []).map((file) => [file, sourceOf(files, file)]),
  );
  return (
    report && {
      ...report,
      tests: report.tests.map((test) => {
        const file = sources.get(test.file) ?? test.file;
        return { ...test, file, id: file + test.id.slice(test.file.length) };
      }),
      load_errors: report.load_errors.map((error) => ({ ...error, file: sourceOf(files, error.file) })),
    }
  );
}
