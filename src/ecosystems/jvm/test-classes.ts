// Between the classes that a JVM runner reports and the files that hold them.
import { posix } from "node:path";
import { groupBy } from "../../core/collections.js";
import type { Report, TestResult } from "../../core/evidence.js";
import { isWithin, joinPaths } from "../../core/paths.js";
import { escapeRegExp } from "../../core/text.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";
import { numbered } from "../../project/results/reports.js";
import type { Selection } from "../../project/runner.js";

const CODE = /\.(java|kt|groovy|scala)$/;
/** A source set of tests, such as `src/test` or `src/integrationTest`. */
export const TEST_SOURCES = /(^|\/)src\/(it|test\w*|\w+Tests?|\w+-test)\//;
const TEST_NAME = /(^|\/)(Test[^/]*|[^/]*(Tests?|TestCase|IT|ITCase|Spec)|IT[A-Z][^/]*)\.\w+$/;
/** What runners call the failure of a whole class. */
const OF_THE_CLASS = /^(|initializationError|executionError|classMethod)$/;

export const stemOf = (path: string) => posix.parse(path).name;

export function isTestCode(path: string): boolean {
  const isMain = /(^|\/)src\/(main|\w+Main)\//.test(path.split(TEST_SOURCES)[0] ?? "");
  return CODE.test(path) && !isMain && (TEST_SOURCES.test(path) || /(^|\/)tests?\//.test(path));
}

export function isTestClass(path: string): boolean {
  return isTestCode(path) && TEST_NAME.test(path) && !path.includes("/resources/");
}

export interface ReportedCase extends Pick<TestResult, "outcome" | "message"> {
  /** The folder of its module. */
  module: string;
  /** Names of its class, the likeliest first. */
  classes: string[];
  name: string;
}

async function fileOf(files: TreeFiles, candidates: readonly string[], className: string) {
  const outer = className.replace(/\$.*/, "");
  const simple = outer.split(".").at(-1) ?? "";
  const named = candidates.filter((path) => stemOf(path) === simple);
  const exact = named.find((path) => `/${path.replace(CODE, "")}`.endsWith(`/${outer.replaceAll(".", "/")}`));
  if (exact) return exact;
  // Kotlin ties neither a file's name nor its folder to the classes in it.
  const declares = new RegExp(`\\b(class|object) ${escapeRegExp(simple)}\\b`);
  const packageOf = (text: string) => /^package\s+([\w.]+)/m.exec(text.replaceAll("`", ""))?.[1] ?? "";
  for (const paths of [named, candidates]) {
    const found = (await textsOf(files, paths)).find(
      ({ text }) => declares.test(text) && packageOf(text) === outer.slice(0, -simple.length - 1),
    );
    if (found) return found.path;
  }
  return undefined;
}

async function placeOf(files: TreeFiles, { module, classes }: ReportedCase): Promise<{ file: string; id: string }> {
  const candidates = files.paths.filter((path) => isWithin(path, module) && CODE.test(path));
  for (const className of classes) {
    const file = await fileOf(files, candidates.filter(isTestCode), className);
    const names = (className.split(".").at(-1) ?? "").split("$");
    const isOwn = className === classes[0];
    if (file) {
      const inner = isOwn ? names.slice(names[0] === stemOf(file) ? 1 : 0) : classes.slice(0, 1);
      return { file, id: [file, ...inner].join("::") };
    }
  }
  const file = joinPaths(module, classes[0] ?? "");
  return { file, id: file };
}

/** `even()` is `even`, and `splits(int)[2]` is `splits[2]`. */
const methodName = (name: string) => name.replace(/^([^([{]+)[({][\w\s,.$[\]]*[)}](?=\[|$)/, "$1");

/** A class that fails before its tests has not loaded. One that fails after them fails them all. */
export async function reportOfCases(files: TreeFiles, cases: readonly ReportedCase[]): Promise<Report> {
  const report: Report = { tests: [], load_errors: [], unfinished: [] };
  for (const ofClass of groupBy(cases, ({ module, classes }) => `${module} ${classes[0]}`).values()) {
    const [first] = ofClass;
    if (!first) continue;
    const { file, id } = await placeOf(files, first);
    const isWhole = ({ name, outcome }: ReportedCase) =>
      outcome === "failed" && (OF_THE_CLASS.test(name) || first.classes.includes(name));
    const [fault, own] = [ofClass.find(isWhole), ofClass.filter((each) => !isWhole(each))];
    if (fault && own.every(({ outcome }) => outcome === "skipped"))
      report.load_errors.push({ file, message: fault.message ?? "" });
    else {
      const tests = own.map((each) => {
        const { outcome, message } = fault && each.outcome === "passed" ? fault : each;
        return { id: `${id}::${methodName(each.name) || "(the class)"}`, file, outcome, message };
      });
      report.tests.push(...tests);
    }
  }
  return { ...report, tests: numbered(report.tests) };
}

/** A class's simple name and a method's, with `*` for any text. Without a method, it is all of the class. */
export interface TestPattern {
  file: string;
  className: string;
  method?: string;
}

function patternOf(id: string): TestPattern {
  const [file = "", ...names] = id
    .replace(/(\[.*\])?( #\d+)?$/s, (end) => (end.startsWith("[") ? "*" : ""))
    .split("::");
  const [method = "", inner] = [names.at(-1), names.at(-2)];
  const isPlain = /^\w+\*?$/.test(method) && /^\w*$/.test(inner ?? "");
  return isPlain ? { file, className: inner ? `*${inner}` : stemOf(file), method } : { file, className: "" };
}

async function patternsOf(files: TreeFiles, { files: paths, ids, canary }: Selection): Promise<TestPattern[]> {
  const ofIds = ids?.map(patternOf);
  return (await textsOf(files, paths)).flatMap(({ path: file, text }) => {
    const own = ofIds?.filter((each) => each.file === file) ?? [];
    const declared = [...text.matchAll(/^(?:\w+ )*class (\w+)/gm)].map(([, name = ""]) => name);
    const classes = [...new Set([stemOf(file), ...declared])];
    if (own.length === 0 || own.some(({ method }) => !method))
      return classes.flatMap((name) => [name, `${name}$*`]).map((className) => ({ file, className }));
    return [...own, ...(canary ? classes.map((className) => ({ file, className, method: `*${canary}*` })) : [])];
  });
}

/** Runners and their versions differ on what a filter matches, so one that misses a test is widened. */
export async function runSelected(
  files: TreeFiles,
  selection: Selection | undefined,
  run: (patterns?: TestPattern[]) => Promise<Report | undefined>,
): Promise<Report | undefined> {
  if (!selection?.files.every((file) => CODE.test(file))) return run();
  const report = await run(await patternsOf(files, selection));
  if (!report || report.load_errors.length > 0 || !selection.ids) return report;
  const seen = new Set(report.tests.map(({ id }) => id));
  return selection.ids.every((id) => seen.has(id)) ? report : run(await patternsOf(files, { files: selection.files }));
}
