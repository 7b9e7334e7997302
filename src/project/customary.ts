// Where no manifest states the test command, a Makefile, a task file or a workflow may tell how tests are run.
// Such a command is written for another machine, so the runner's usual command stays, and takes from it what it needs.
import { filesIn } from "../git/tree-files.js";
import { type Codebase, type CustomaryCommand, UNKNOWN } from "./ecosystem.js";
import { isTestStep, joinedPlans, placed, planAsWritten, planOfCalls, type TestPlan } from "./plan.js";
import type { Root } from "./roots.js";
import { type Call, startIn } from "./shell/calls.js";
import { callsIn, recognised } from "./shell/follow.js";

export interface Chosen extends TestPlan {
  why: string;
}

/** These describe the other machine, or make its compiler stricter than the project needs. */
const NOT_BORROWED = /^(\w*(FLAGS|TOKEN|SECRET|COLOR|TOOLCHAIN)\w*|PATH|HOME|CI|CC|CXX|GOOS|GOARCH|COVERAGE_\w+)=|\$/;

async function customaryCommands({ files, ecosystems }: Codebase, folder: string): Promise<CustomaryCommand[]> {
  const found = await Promise.all(ecosystems.map(({ commands }) => commands.customary?.(files, folder) ?? []));
  return found.flat().sort((a, b) => Number(b.isTestTask) - Number(a.isTestTask));
}

const isKnown = ({ raw }: { raw: string }) => !raw.includes(UNKNOWN);

/** Undefined unless the command starts one of this root's runners. `usual` is the call that its files suggest. */
async function adapted(
  codebase: Codebase,
  root: Root,
  command: CustomaryCommand,
  usual?: Call,
): Promise<Chosen | undefined> {
  const lenient = { ...codebase, isLenient: true };
  const calls = await Promise.all(
    (await callsIn(lenient, command.line, startIn(root.folder))).map(async (call) => ({
      call: { ...call, reads: [] },
      runner: (await recognised(codebase, call))?.runner,
    })),
  );
  const isOwn = ({ call, runner }: (typeof calls)[number]) =>
    runner?.ecosystem === root.ecosystem.name && call.folder === root.folder;
  if (!calls.some(isOwn)) return undefined;
  const usualRunner = usual && (await recognised(codebase, usual))?.runner;
  // With several languages in one folder, the other steps go with the first.
  const takesOthers = command.isTestTask && calls.find(({ runner }) => runner) === calls.find(isOwn);
  const kept = new Map<string, Call>();
  const omissions: TestPlan["omissions"] = [];
  for (const each of calls) {
    const { call, runner } = each;
    if (runner && isOwn(each)) {
      const given = { ...call, words: call.words.filter(isKnown), feedsOutput: false };
      const isUsual = usual !== undefined && runner === usualRunner;
      const adopted = (command.isTestTask || !isUsual) && runner.adopt?.(given, filesIn(codebase.files, root.folder));
      const words = adopted || (isUsual ? usual.words : given.words);
      const variables = call.variables.filter((word) => isKnown(word) && !NOT_BORROWED.test(word.raw));
      const key = command.isTestTask ? [...variables, ...words].map(({ raw }) => raw).join(" ") : "";
      if (!kept.has(key)) kept.set(key, { ...given, words, variables });
    } else if (!runner && takesOthers) {
      const what = placed(call.folder, call.line.replaceAll(UNKNOWN, "…"));
      if (call.line.includes(UNKNOWN))
        omissions.push({ what, why: "Part of it is known only when it runs.", is_test: /test|spec/.test(what) });
      else kept.set(`${kept.size}`, { ...call, variables: call.variables.filter(isKnown) });
    }
  }
  const plan = await planOfCalls(codebase, [...kept.values()], { mayFail: true });
  const commands = command.isTestTask ? [{ folder: root.folder, line: command.line }] : [];
  return { ...joinedPlans([plan, { omissions, commands }]), why: command.why };
}

/** `suggestion` is the usual command of the root's runner, if its files show one. */
export async function customaryTests(
  codebase: Codebase,
  root: Root,
  suggestion?: { line: string; why: string },
): Promise<Chosen | undefined> {
  const usual = suggestion ? await callsIn(codebase, suggestion.line, startIn(root.folder)) : [];
  const plain = suggestion && {
    ...joinedPlans([
      await planOfCalls(codebase, usual),
      { commands: [{ folder: root.folder, line: suggestion.line }] },
    ]),
    why: suggestion.why,
  };
  if (usual.length > 1 || (!plain && root.manifests.length === 0)) return plain;
  const shapeOf = (plan?: TestPlan) =>
    JSON.stringify(plan?.steps.map((step) => (isTestStep(step) ? step.argv : step.line)));
  for (const command of await customaryCommands(codebase, root.folder)) {
    const found = await adapted(codebase, root, command, usual[0]);
    if (found) return plain && shapeOf(found) === shapeOf(plain) ? { ...found, why: plain.why } : found;
  }
  return plain;
}

/** For a repository with no known runner: its test task, which gives an exit code. */
export async function testTask(codebase: Codebase, folder: string): Promise<Chosen | undefined> {
  const task = (await customaryCommands(codebase, folder)).find(({ isTestTask }) => isTestTask);
  return task && { ...(await planAsWritten(codebase, folder, task.line)), why: task.why };
}
