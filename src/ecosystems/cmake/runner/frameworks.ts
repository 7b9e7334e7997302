// The test libraries whose programs tell of each test.
import { XMLParser, XMLValidator } from "fast-xml-parser";
import type { Outcome } from "../../../core/evidence.js";
import { dig, entriesOf } from "../../../environments/manifests.js";
import { namedTestsIn, testFunctionsIn, titledTestsIn } from "../sources.js";

export interface Case {
  /** As the source declares it, and then `[…]` for one case of many. */
  name: string;
  /** `unfinished` if the program ended in it. */
  outcome: Outcome | "unfinished";
  message?: string;
}

export interface Framework {
  /** An extended regular expression that matches in its programs. */
  mark: string;
  declaredIn(text: string): string[];
  /** The one test that a program's own arguments name, as they do when CMake has discovered its tests. */
  namedBy(args: readonly string[]): string | undefined;
  /** What to start a program with. `names` narrows one that has no arguments of its own. */
  start(args: readonly string[], report: string, names?: readonly string[]): string[] | undefined;
  /** `isWhole` if the program reached its end. */
  read(lines: readonly string[], report: string | undefined): { cases: Case[]; isWhole: boolean };
}

/** Lines that no cap on a program's output may drop. */
export const EVENT = /\[ +(RUN|OK|FAILED|SKIPPED) +\] |\[=+\] |:\d+:\w+:(PASS|FAIL|IGNORE)|^\d+ Tests \d+ Failures/;

/** `Some/Suite.Name/2` and `Suite/0.Name` are cases of `Suite.Name`. */
function declaredName(full: string): string {
  const [suite = "", test = ""] = full.split(".");
  const [parts, [name, parameter]] = [suite.split("/"), test.split("/")];
  const declared = `${parts.at(parameter !== undefined || parts.length === 1 ? -1 : -2)}.${name}`;
  return declared === full ? full : `${declared}[${full}]`;
}

const googleTest: Framework = {
  mark: "RUN      \\]|libgtest",
  declaredIn: namedTestsIn,
  namedBy(args) {
    const full = args.map((arg) => /^--gtest_filter=([\w/.]+)$/.exec(arg)?.[1]).find(Boolean);
    return full && declaredName(full);
  },
  start(args, _report, names) {
    if (!args.every((arg) => /^--gtest_(?!list|brief)/.test(arg))) return [];
    const filter = names?.map((name) => /\[(.*)\]$/.exec(name)?.[1] ?? name).join(":");
    return filter && !args.some((arg) => arg.startsWith("--gtest_filter")) ? [`--gtest_filter=${filter}`] : [];
  },
  read(lines) {
    const cases = new Map<string, Case>();
    let said: string[] = [];
    for (const line of lines) {
      const [, event, full = ""] = /\[ +(RUN|OK|FAILED|SKIPPED) +\] ([\w/]+\.[\w/]+)/.exec(line) ?? [];
      const [name, earlier] = [declaredName(full), cases.get(full)?.outcome];
      if (!event) said.push(line);
      else if (earlier === "failed" || (event !== "RUN" && !earlier)) continue;
      else if (event === "RUN") {
        said = [];
        cases.set(full, { name, outcome: "unfinished" });
      } else if (event === "FAILED") cases.set(full, { name, outcome: "failed", message: said.join("\n") });
      else if (earlier === "unfinished") cases.set(full, { name, outcome: event === "OK" ? "passed" : "skipped" });
    }
    return { cases: [...cases.values()], isWhole: lines.some((line) => /\[=+\] \d+ tests? from .* ran/.test(line)) };
  },
};

const unity: Framework = {
  mark: "UnityDefaultTestRun",
  declaredIn: testFunctionsIn,
  namedBy: () => undefined,
  start: () => [],
  read(lines) {
    const outcomes: Record<string, Outcome> = { PASS: "passed", FAIL: "failed", IGNORE: "skipped" };
    const cases = lines.flatMap((line) => {
      const [, name = "", word = ""] = /:\d+:(\w+):(PASS|FAIL|IGNORE)\b/.exec(line) ?? [];
      const outcome = outcomes[word];
      return outcome ? [{ name, outcome, ...(outcome !== "passed" && { message: line }) }] : [];
    });
    return { cases, isWhole: lines.some((line) => /^\d+ Tests \d+ Failures/.test(line)) };
  },
};

const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "@", parseTagValue: false });

function below(parent: unknown, name: RegExp): unknown[] {
  return entriesOf(parent).flatMap(([key, value]) => (name.test(key) ? [value].flat() : below(value, name)));
}

function messageOf(test: unknown): string {
  const faults = below(test, /^(Expression|Exception|Failure|FatalErrorCondition|Message)$/);
  const sentenceOf = (fault: unknown) => {
    const said = ["Original", "Expanded", "#text"].map((key) => dig(fault, key) ?? []);
    return [`${dig(fault, "@filename")}:${dig(fault, "@line")}`, ...said.flat()].join(": ");
  };
  return faults.map(sentenceOf).join("\n") || "The test failed.";
}

/** Catch2 and doctest write much the same XML. */
function readXml(_lines: readonly string[], report = ""): ReturnType<Framework["read"]> {
  if (XMLValidator.validate(report) !== true) return { cases: [], isWhole: false };
  const cases = below(parser.parse(report), /^TestCase$/).map((test): Case => {
    const name = String(dig(test, "@name")).trim();
    const result = dig(test, "OverallResult") ?? dig(test, "OverallResultsAsserts");
    const success = dig(result, "@success") ?? dig(result, "@test_case_success");
    if (dig(test, "@skipped") === "true") return { name, outcome: "skipped" };
    if (success === "true" || (success === undefined && dig(result, "@failures") === "0" && !dig(test, "Exception")))
      return { name, outcome: Number(dig(result, "@skips")) > 0 ? "skipped" : "passed" };
    return { name, outcome: "failed", message: messageOf(test) };
  });
  return { cases, isWhole: true };
}

const hasOwnReport = (args: readonly string[]) =>
  args.some((arg) => /^(-[rolh]$|-[ro]=|--(reporter|out|list|help))/.test(arg));
const unescaped = (name: string) => name.replace(/\\(.)/g, "$1").trim();

const catch2: Framework = {
  mark: " is a Catch2? v|libCatch2",
  declaredIn: titledTestsIn,
  namedBy: ([name]) => (name && !/^[-[~]|(?<!\\)[*,]/.test(name) ? unescaped(name) : undefined),
  start(args, report, names) {
    const filter =
      args.length === 0 && names ? [names.map((name) => name.replace(/[\\,[\]"~]|^-/g, "\\$&")).join(",")] : [];
    return hasOwnReport(args) ? undefined : [...filter, "--reporter", "xml", "--out", report];
  },
  read: readXml,
};

const doctest: Framework = {
  mark: "doctest version is",
  declaredIn: titledTestsIn,
  namedBy: (args) =>
    args
      .map((arg) => /^--test-case=([^*]*)$/.exec(arg)?.[1])
      .map((name) => name && unescaped(name))
      .find(Boolean),
  start(args, report, names) {
    const filter =
      args.length === 0 && names ? [`--test-case=${names.map((name) => name.replace(/[\\,]/g, "?")).join(",")}`] : [];
    return hasOwnReport(args) ? undefined : [...filter, "--reporters=xml", `--out=${report}`];
  },
  read: readXml,
};

export const FRAMEWORKS: readonly Framework[] = [catch2, doctest, googleTest, unity];
