// The toolchain versions on which a project's GitHub workflows run its tests.
import { groupBy, unique } from "../../core/collections.js";
import type { TreeFiles } from "../../git/tree-files.js";
import { dig, entriesOf, stringsOf } from "../manifests.js";
import { environmentOf, evaluated, workflowJobs } from "../workflows.js";
import type { TestedVersions } from "./tool.js";
import { newestFirst, seriesOf } from "./versions.js";

/** By the input of a set-up action: the tool, and how many numbers name one of its series. */
const INPUTS = {
  "node-version": ["node", 1],
  "python-version": ["python", 2],
  "java-version": ["java", 1],
  "go-version": ["go", 2],
} as const;
const RUNS_TESTS = /test|\b(tox|nox|mvnw?|gradlew?)\b/;

/** Every value that the job's matrix gives it. Undefined stands for one that the file does not tell. */
function valuesOf(text: string, workflow: unknown, job: unknown): (string | undefined)[] {
  const name = /^\$\{\{\s*matrix\.([\w-]+)\s*\}\}$/.exec(text)?.[1];
  if (!name) return [evaluated(text, job, environmentOf([workflow, job], job))];
  const matrix = dig(job, "strategy", "matrix");
  const included = entriesOf(dig(matrix, "include")).map(([, entry]) => dig(entry, name));
  return [dig(matrix, name), ...included].flat().flatMap((value) => (value === undefined ? [] : [String(value)]));
}

/** A tool is left out if any job asks for a version such as `lts/*`, which may be any. */
export async function workflowVersions(files: TreeFiles): Promise<TestedVersions> {
  const found = (await workflowJobs(files, "-version")).flatMap(({ path, workflow, job }) => {
    const steps = entriesOf(dig(job, "steps")).map(([, step]) => step);
    if (!steps.some((step) => RUNS_TESTS.test(stringsOf(dig(step, "run")).join()))) return [];
    return Object.entries(INPUTS).flatMap(([input, [tool, parts]]) =>
      steps
        .flatMap((step) => dig(step, "with", input) ?? [])
        .flatMap((text) => valuesOf(String(text), workflow, job))
        .filter((value) => !/^(pypy|graal)/.test(value ?? ""))
        .map((value) => {
          // Java 8 is also written 1.8.
          const digits = /^v?(\d+(?:\.\d+)*)(\.x)*$/.exec(value?.trim() ?? "")?.[1];
          return {
            tool,
            path,
            series: digits && seriesOf(tool === "java" ? digits.replace(/^1\./, "") : digits, parts),
          };
        }),
    );
  });
  const known = [...groupBy(found, ({ tool }) => tool)].filter(([, all]) => all.every(({ series }) => series));
  return Object.fromEntries(
    known.map(([tool, all]) => [
      tool,
      { series: unique(all.flatMap(({ series }) => series ?? [])).sort(newestFirst), source: all[0]?.path ?? "" },
    ]),
  );
}
