import { groupBy } from "../../../core/collections.js";
import type { Report } from "../../../core/evidence.js";
import { isWithin, joinPaths } from "../../../core/paths.js";
import { junitCases } from "../../../project/results/junit.js";
import { merged, resultOfExit } from "../../../project/results/reports.js";
import type { Session } from "../../../project/runner.js";
import { freshOutput } from "../../../project/shell/calls.js";
import { isTestClass, type ReportedCase, reportOfCases } from "../test-classes.js";
import type { MavenLog } from "./log.js";
import { dependsOn, type Module } from "./pom.js";

/** Each report's path and text. They are taken away, so that no later run in this copy finds them. */
const GATHER = `find . -name 'TEST-*.xml' -type f -path '*-reports/*' ! -path '*classes/*' ! -path './.git/*' | sort |
while read -r report; do printf '%s\\0' "$report"; cat "$report"; printf '\\0'; rm -f "$report" 2>/dev/null; done > "$1"; true`;

export function moduleOf(modules: readonly Module[], path: string): Module | undefined {
  return modules.filter(({ folder }) => isWithin(path, folder)).sort((a, b) => b.folder.length - a.folder.length)[0];
}

async function reportedCases(session: Session, modules: readonly Module[]): Promise<ReportedCase[] | undefined> {
  const gathered = freshOutput();
  await session.exec(["sh", "-c", GATHER, "sh", gathered]);
  const pieces = (await session.read(gathered))?.split("\0");
  if (!pieces) return undefined;
  const cases: ReportedCase[] = [];
  for (let at = 0; at + 1 < pieces.length; at += 2) {
    const path = joinPaths(pieces[at] ?? "");
    // A report that came with the copy is not this run's.
    const found = session.files.has(path) ? [] : junitCases([pieces[at + 1]?.trimStart() ?? ""]);
    if (!found) return undefined;
    const module = moduleOf(modules, path)?.folder ?? "";
    const ofFile = /TEST-([^/]*)\.xml$/.exec(path)?.[1] ?? "";
    cases.push(...found.map(({ hints, ...each }) => ({ ...each, module, classes: [...hints, ofFile] })));
  }
  return cases;
}

/** A goal that fails costs the tests of its module, and of those that Maven then leaves out. */
function faultsOf({ files }: Session, modules: readonly Module[], log: MavenLog, ran: ReadonlySet<string>): Report {
  const tested = groupBy(files.paths.filter(isTestClass), (path) => moduleOf(modules, path));
  const reports = [...log.failures, ...log.crashes].map((failure): Partial<Report> => {
    const { artifact, goal, message } = failure;
    const failed = modules.find((module) => module.artifact === artifact);
    if (!failed) return { load_errors: [{ file: "", message }] };
    const lost = new Set([failed]);
    for (const used of log.failures.includes(failure) ? lost : [])
      for (const user of modules) if (dependsOn(user, used)) lost.add(user);
    const isAfterTests = ran.has(failed.folder) && !/surefire|failsafe/.test(goal);
    const name = joinPaths(failed.folder, `(${goal})`);
    const folders = [...lost].filter((each) => tested.has(each) && !(each === failed && isAfterTests));
    return {
      tests: isAfterTests || folders.length === 0 ? [resultOfExit(name, name, { code: 1, output: message })] : [],
      load_errors: folders.map(({ folder }) => ({ file: folder, message })),
    };
  });
  const all = merged(reports);
  return { ...all, load_errors: [...new Map(all.load_errors.toReversed().map((each) => [each.file, each])).values()] };
}

/** Undefined if a report is cut off. */
export async function reportOf(session: Session, modules: readonly Module[], log: MavenLog) {
  const cases = await reportedCases(session, modules);
  if (!cases) return undefined;
  const ran = new Set(cases.map(({ module }) => module));
  return merged([await reportOfCases(session.files, cases), faultsOf(session, modules, log, ran)]);
}
