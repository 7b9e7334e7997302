import { posix } from "node:path";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { groupBy } from "../../core/collections.js";
import type { TestResult } from "../../core/evidence.js";
import { joinPaths } from "../../core/paths.js";
import { quoted } from "../../core/shell.js";
import { dig } from "../../environments/manifests.js";
import type { TreeFiles } from "../../git/tree-files.js";
import type { Invocation } from "../runner.js";
import { freshOutput } from "../shell/calls.js";
import { MESSAGE_LIMIT, numbered } from "./reports.js";

const LISTS = ["testsuites", "testsuite", "testcase", "failure", "error", "skipped"];
const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true,
  isArray: (name) => LISTS.includes(name),
});

const children = (element: unknown, name: string): unknown[] => [dig(element, name) ?? []].flat();
const attribute = (element: unknown, name: string) => String(dig(element, `@${name}`) ?? "");

/** Finds the file for a path or a dotted class name. JUnit XML has no one place for either. */
function locator(files: TreeFiles, cwd: string): (name: string) => string | undefined {
  const stemOf = (path: string) => path.replace(/\.\w+$/, "");
  const byName = groupBy(files.paths, (path) => posix.basename(stemOf(path)));
  return (name) => {
    const path = joinPaths(posix.isAbsolute(name) ? posix.relative(cwd, name) : name);
    if (files.has(path)) return path;
    for (const parts = name.split(/[.$]/); parts.length > 0; parts.pop()) {
      const matches = byName
        .get(parts.at(-1) ?? "")
        ?.filter((each) => `/${stemOf(each)}`.endsWith(`/${parts.join("/")}`));
      if (matches?.length === 1) return matches[0];
    }
    return undefined;
  };
}

export interface JunitCase extends Pick<TestResult, "outcome" | "message"> {
  name: string;
  /** Its class, or else its suite. */
  group: string;
  /** Paths and class names that may lead to its file, the likeliest first. */
  hints: string[];
}

function caseOf(test: unknown, suites: readonly unknown[]): JunitCase {
  const suiteName = attribute(suites.at(-1), "name");
  const group = attribute(test, "classname") || suiteName;
  const hints = [attribute(test, "file"), ...suites.map((suite) => attribute(suite, "file")), group, suiteName];
  const named = { name: attribute(test, "name"), group, hints: hints.filter(Boolean) };
  const faults = [...children(test, "failure"), ...children(test, "error")];
  const message = faults
    .map((fault) => `${attribute(fault, "message")}\n${dig(fault, "#text") ?? ""}`.trim())
    .join("\n");
  const status = attribute(test, "status");
  if (faults.length > 0 || /^(fail|error)/.test(status))
    return { ...named, outcome: "failed", message: message.slice(0, MESSAGE_LIMIT) };
  const isSkipped = children(test, "skipped").length > 0 || /^(notrun|disabled|skip)/.test(status);
  return { ...named, outcome: isSkipped ? "skipped" : "passed" };
}

/** Undefined unless every report is whole XML. */
export function junitCases(reports: readonly string[]): JunitCase[] | undefined {
  if (reports.some((xml) => XMLValidator.validate(xml) !== true)) return undefined;
  const casesIn = (element: unknown, suites: readonly unknown[]): JunitCase[] => [
    ...children(element, "testcase").map((test) => caseOf(test, suites)),
    ...[...children(element, "testsuites"), ...children(element, "testsuite")].flatMap((suite) =>
      casesIn(suite, [...suites, suite]),
    ),
  ];
  try {
    return reports.flatMap((xml) => casesIn(parser.parse(xml), []));
  } catch {
    // The parser refuses entities that expand without bound.
    return undefined;
  }
}

function parseJunit(reports: readonly string[], files: TreeFiles, cwd: string): TestResult[] | undefined {
  const locate = locator(files, cwd);
  const tests = junitCases(reports)?.map(({ name, group, hints, ...result }) => {
    const file = hints.map(locate).find(Boolean) ?? (group || "junit");
    return { id: [file, ...(group && group !== file ? [group] : []), name].join("::"), file, ...result };
  });
  return tests && numbered(tests);
}

/** `pattern` is a file, a folder of XML files, or a glob. */
export function junitRun(line: string, pattern: string): Invocation["run"] {
  const glob = pattern
    .split(/([*?])/)
    .map((piece) => (/^[*?]?$/.test(piece) ? piece : quoted(piece)))
    .join("");
  const eachReport = (action: string) =>
    `for report in ./${glob} ./${glob}/*.xml; do if [ -f "$report" ]; then ${action}; fi; done`;
  return async (session) => {
    // A report that came with the copy is not this run's.
    await session.exec(["sh", "-c", eachReport('rm -f "$report" || exit 1')]);
    const { code, output, limit } = await session.exec(["sh", "-c", line]);
    if (limit) return undefined;
    const gathered = freshOutput();
    await session.exec(["sh", "-c", `${eachReport(`cat "$report"; printf '\\0'`)} > ${gathered}`]);
    const reports = (await session.read(gathered))
      ?.split("\0")
      .slice(0, -1)
      .map((xml) => xml.trimStart());
    if (reports?.length === 0 && code !== 0) {
      return { tests: [], load_errors: [{ file: "", message: output.slice(-MESSAGE_LIMIT) }], unfinished: [] };
    }
    const tests = reports?.length ? parseJunit(reports, session.files, session.cwd) : undefined;
    return tests && { tests, load_errors: [], unfinished: [] };
  };
}
