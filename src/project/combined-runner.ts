// Presents all of a project's runners and folders as one runner.
import { posix } from "node:path";
import { unique } from "../core/collections.js";
import { folderOf, isWithin, joinPaths } from "../core/paths.js";
import { filesIn, type TreeFiles } from "../git/tree-files.js";
import { type Codebase, type Ecosystem, ecosystemOf } from "./ecosystem.js";
import { isTestStep, type TestPlan, type TestStep } from "./plan.js";
import { purposeOf } from "./purposes.js";
import type { Runner } from "./runner.js";
import { startIn, textsIn } from "./shell/calls.js";
import { callsIn, recognised } from "./shell/follow.js";

export const inStep = ({ folder }: TestStep, path: string) => path.slice(folder === "" ? 0 : folder.length + 1);

/** The steps that a file belongs to: the innermost around it, of those that know its language. */
export function ownersOf(ecosystems: readonly Ecosystem[], steps: readonly TestStep[], path: string): TestStep[] {
  const around = steps.filter(({ folder }) => isWithin(path, folder));
  const language = ecosystemOf(ecosystems, path)?.name;
  const detailed = around.filter(({ kind }) => kind === "per-test");
  const fluent = detailed.filter(({ runner }) => runner.ecosystem === language);
  const candidates = [fluent, detailed, around].find((list) => list.length > 0) ?? [];
  const depth = Math.max(...candidates.map(({ folder }) => folder.length));
  return candidates.filter(({ folder }) => folder.length === depth);
}

/** macOS and Windows find `Pytest.ini` when they look for `pytest.ini`. */
function spellingsOf(path: string): string[] {
  const name = posix.basename(path).toLowerCase();
  const names = [name, name.charAt(0).toUpperCase() + name.slice(1)];
  return unique([path, path.toLowerCase(), ...names.map((each) => joinPaths(folderOf(path), each))]);
}

function withText(files: TreeFiles, path: string, text: string): TreeFiles {
  return {
    ...files,
    paths: files.has(path) ? files.paths : [...files.paths, path],
    has: (each) => each === path || files.has(each),
    text: async (each) => (each === path ? text : files.text(each)),
  };
}

/** The commands that the plan's lines come to if a file of scripts has this text, less those that run no test. */
async function scriptedBy(base: Codebase, plan: TestPlan, path: string, text: string): Promise<string> {
  const ecosystem = base.ecosystems.find(({ commands }) => commands.scriptFiles?.test(path));
  if (!ecosystem) return "";
  const codebase = { ...base, files: withText(base.files, path, text), isLenient: true };
  const folder = folderOf(path);
  const isTested = plan.commands.some((command) => isWithin(folder, command.folder));
  const [stated] = (isTested && (await ecosystem.commands.stated?.(filesIn(codebase.files, folder)))) || [];
  const lines: string[] = [];
  for (const command of [...plan.commands, ...(stated ? [{ ...stated, folder }] : [])]) {
    for (const call of await callsIn(codebase, command.line, startIn(command.folder))) {
      const runsNoTest = /^(nothing|lint|coverage|check)$/.test(purposeOf(base.ecosystems, call));
      if (runsNoTest && !(await recognised(codebase, call))) continue;
      const words = textsIn([...call.variables, ...call.launcher, ...call.words]).join(" ");
      lines.push(
        `${call.folder} ${call.words.length === 0 || call.feedsOutput || call.line.includes("||") ? call.line : ""} ${words}`,
      );
    }
  }
  return unique(lines).join("\n");
}

/** `plan` is from the repository's root, and the runner's paths are from `top`. */
export function combinedRunner(codebase: Codebase, plan: TestPlan, top: string): Runner {
  const steps = plan.steps.filter(isTestStep);
  const runners = unique(steps.map(({ runner }) => runner));
  const read = new Set(plan.reads.map((path) => path.toLowerCase()));
  const ownerOf = (path: string) => ownersOf(codebase.ecosystems, steps, joinPaths(top, path))[0];
  return {
    name: runners.map(({ name }) => name).join(" and "),
    ecosystem: runners.find(({ ecosystem }) => ecosystem)?.ecosystem,
    async configurationIn(own, text) {
      const path = joinPaths(top, own);
      if (read.has(path.toLowerCase())) return text;
      const views = steps.flatMap((step) =>
        spellingsOf(isWithin(path, step.folder) ? inStep(step, path) : path).map(
          (each) => [step.runner, each] as const,
        ),
      );
      const distinct = [...new Map(views.map((view) => [`${view[0].name} ${view[1]}`, view])).values()];
      const parts = distinct.map(([runner, each]) => runner.configurationIn(each, text));
      return (await Promise.all([...parts, scriptedBy(codebase, plan, path, text)])).join("");
    },
    async graft(path, source, tests) {
      const step = ownerOf(path);
      return (step?.graft ?? step?.runner.graft)?.(path, source, tests);
    },
    plantCanary: async (path, text, name) => ownerOf(path)?.runner.plantCanary(path, text, name),
  };
}
