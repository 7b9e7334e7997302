// Tries reverts and mutants in the order that answers the most of them soonest.
import { isUtf8 } from "node:buffer";
import { together } from "../../core/collections.js";
import type { SurvivingMutant } from "../../core/deep-findings.js";
import type { Depth, LineRange } from "../../core/proof.js";
import type { Progress } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import type { Patch } from "../inspection.js";
import type { Budget } from "./budget.js";
import { type Mutant, mutantsOf } from "./mutants.js";
import { type Edit, failsWith, groupReaching, isNoticed, type Noticing } from "./noticing.js";
import type { Revert } from "./reverts.js";
import type { TestGroup } from "./test-groups.js";

/** Each pass over the mutants gets this long, however late it starts. */
const LEAST_PASS_MS = 8000;
/** So many are tried, however long their tests take. */
const LEAST_TRIED = 2;

export interface EditsRequest extends Noticing {
  reverts: readonly Revert[];
  budget: Budget;
  /** No mutant starts that is expected to end later, by `performance.now()`. */
  mutantsUntil: number;
  progress: Progress;
}

/** Whether each edit is noticed. One for which there was no time has no answer. */
type Answers = Map<Edit, boolean>;

interface Pass {
  doing: string;
  edits: readonly Edit[];
  until?: number;
}

/** Whether a group that starts now would end within a pass that has just begun. */
function fitting(until = Number.POSITIVE_INFINITY): (group: TestGroup) => boolean {
  const end = Math.max(until, performance.now() + LEAST_PASS_MS);
  return ({ ms }) => performance.now() + ms <= end;
}

async function askNearest(request: EditsRequest, answers: Answers, { doing, edits, until }: Pass): Promise<void> {
  const near = edits.length > 0 ? await request.budget.run(request.coverage.nearest) : undefined;
  const [group, fits] = [near?.group, fitting(until)];
  await request.budget.each(edits, async (edit, index) => {
    if (!group || !fits(group)) return;
    request.progress(`${doing} (${index + 1} of ${edits.length})`);
    if (await failsWith(request, edit, group)) answers.set(edit, true);
  });
}

async function askTheRest(request: EditsRequest, answers: Answers, { doing, edits, until }: Pass): Promise<void> {
  const mayTrace = until === undefined || performance.now() < until;
  const open: { edit: Edit; group: TestGroup }[] = [];
  await request.budget.each(
    edits.filter((edit) => !answers.has(edit)),
    async (edit) => {
      const group = await groupReaching(request, edit, { mayTrace });
      open.push({ edit, group });
    },
  );
  open.sort((a, b) => a.group.ms - b.group.ms || edits.indexOf(a.edit) - edits.indexOf(b.edit));
  const [fits, least] = [fitting(until), LEAST_TRIED - answers.size];
  await request.budget.each(open, async ({ edit, group }, index) => {
    if (!fits(group) && index >= least) return;
    request.progress(`${doing} on every test that they reach (${index + 1} of ${open.length})`);
    answers.set(edit, await isNoticed(request, edit, group));
  });
}

/** Every line's best mutant comes before any line's second. */
async function mutantsIn({ files }: Patch, reverts: readonly Revert[]): Promise<Mutant[]> {
  const mutants: Mutant[] = [];
  for (const { path, newBytes } of files) {
    const lines = reverts.flatMap(({ range, codeLines }) => (range.path === path ? codeLines : []));
    if (lines.length > 0 && newBytes && isUtf8(newBytes))
      mutants.push(...(await mutantsOf(path, newBytes.toString(), lines)));
  }
  return mutants.sort((a, b) => a.rank - b.rank);
}

function outside(unrun: readonly LineRange[] = []) {
  return ({ path, line }: Mutant) =>
    !unrun.some((range) => range.path === path && range.start_line <= line && line <= range.end_line);
}

function survivorsOf(mutants: readonly Mutant[]): SurvivingMutant[] {
  return mutants
    .map(({ path, line, original, replacement }) => ({
      path,
      line,
      original: redact(original),
      replacement: redact(replacement),
    }))
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

async function tryMutants(request: EditsRequest): Promise<Pick<Depth, "surviving_mutants" | "mutants">> {
  const { patch, reverts, budget, coverage } = request;
  const [all, answers]: [Mutant[], Answers] = [await mutantsIn(patch, reverts), new Map()];
  const pass = { doing: "Trying mutants", until: request.mutantsUntil };
  const near = all.length > 0 ? await budget.run(coverage.nearest) : undefined;
  await askNearest(request, answers, { ...pass, edits: all.filter(outside(near?.unrun)) });
  const mutants = all.filter(outside(await budget.run(coverage.unrun)));
  await askTheRest(request, answers, { ...pass, edits: mutants });
  return {
    surviving_mutants: survivorsOf(mutants.filter((each) => answers.get(each) === false)),
    mutants: { total: mutants.length, tried: mutants.filter((each) => answers.has(each)).length },
  };
}

export async function tryEdits(request: EditsRequest): Promise<Depth> {
  const { reverts, budget, coverage } = request;
  const edits = reverts.map(({ range, content }) => ({ path: range.path, range, content: () => content }));
  const [pass, answers]: [Pass, Answers] = [{ doing: "Reverting hunks", edits }, new Map()];
  const trying = async () => {
    await askNearest(request, answers, pass);
    return (await together([tryMutants(request), askTheRest(request, answers, pass)]))[0];
  };
  const [unrun, mutated] = await together([budget.run(coverage.unrun), trying()]);
  const rangesWhere = (noticed: boolean | undefined) =>
    edits.filter((each) => answers.get(each) === noticed).map(({ range }) => range);
  return { unproven: rangesWhere(false), unrun, not_reached: rangesWhere(undefined), ...mutated };
}
