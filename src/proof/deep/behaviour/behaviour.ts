// Concrete inputs on which the old and the new code disagree.
import { isUtf8 } from "node:buffer";
import { evenSample, groupBy } from "../../../core/collections.js";
import { type Comparison, DIFFERENCE_KINDS, type Difference } from "../../../core/deep-findings.js";
import { redact } from "../../../core/secrets.js";
import { firstLine } from "../../../core/text.js";
import { ecosystems } from "../../../ecosystems/ecosystems.js";
import { fields, ifRefused } from "../../../git/git.js";
import { textsOf, treeFiles } from "../../../git/tree-files.js";
import { bothTexts } from "../../../patch/changed-files.js";
import type { BehaviourRules } from "../../../project/behaviour.js";
import { ecosystemOf } from "../../../project/ecosystem.js";
import type { Selection } from "../../../project/runner.js";
import type { Call } from "../../../project/values.js";
import type { ClassifiedFile } from "../../classify.js";
import { rolesByPath } from "../../roles.js";
import type { Side } from "../../run-suite.js";
import { onBothSides } from "./evaluate.js";
import { mentionsChange } from "./hints.js";
import { type Probes, withProbes } from "./probes.js";
import { recordCalls } from "./record.js";
import { type Replayed, replay } from "./replay.js";
import { search } from "./search.js";
import { type ChangedFunction, changedFunctions, type SourceFile } from "./targets.js";
import type { Finding, Subject } from "./trials.js";
import { usualFor } from "./usual.js";

const MOST_FUNCTIONS = 40;
const MOST_SEEDS = 120;
const MOST_USERS = 20;

export interface BehaviourRequest {
  before: Side;
  after: Side;
  /** The source files whose code changes. */
  changed: readonly Pick<ClassifiedFile, "path" | "oldBytes" | "newBytes">[];
  /** The tests to take arguments from. */
  selection?: Selection;
  /** For varying the arguments. */
  seconds: number;
}

export interface Compared {
  differences: Difference[];
  comparisons: Comparison[];
}

const rulesOf = (path: string) => ecosystemOf(ecosystems, path)?.behaviour;

/** The made-up call is for a function that no test calls itself. */
function seedsOf({ example, isDirect, hints }: ChangedFunction, recorded: readonly Call[]): Call[] {
  const seeds = [...groupBy(recorded, (call) => mentionsChange(call, hints)).values()]
    .flatMap((calls) => evenSample(calls, MOST_SEEDS))
    .flatMap((call) => (call.earlier?.length ? [call, { ...call, earlier: [] }] : [call]));
  return example && isDirect && !seeds.some(({ callee }) => callee === example.callee) ? [...seeds, example] : seeds;
}

/** Whether the only seed is made up, and some of it from no declared type. */
function isGuessed({ example }: ChangedFunction, seeds: readonly Call[]): boolean {
  return seeds.every((seed) => seed === example && seed.args?.some(({ type, isOmitted }) => !type && !isOmitted));
}

function changedSources(rules: BehaviourRules, { changed }: BehaviourRequest): SourceFile[] {
  return changed
    .filter(({ path, newBytes }) => rulesOf(path) === rules && newBytes && isUtf8(newBytes))
    .map((file) => ({ path: file.path, before: bothTexts(file)[0], after: bothTexts(file)[1] }));
}

async function subjectsOf(rules: BehaviourRules, request: BehaviourRequest, probes: Probes): Promise<Subject[]> {
  const { prepared, tree } = request.after;
  const [files, roleOf] = [await treeFiles(prepared.trees, tree), rolesByPath(prepared.project)];
  const sources = files.paths.filter((path) => rulesOf(path) === rules && roleOf(path) === "source");
  const changed = changedSources(rules, request);
  const usersOf = async (words: string[]) => {
    const grep = ["grep", "-lzwF", ...words.flatMap((word) => ["-e", word]), tree];
    const found = fields((await prepared.trees.git(grep).catch(ifRefused)) ?? Buffer.of());
    const paths = found
      .map((name) => name.slice(tree.length + 1))
      .filter((path) => sources.includes(path) && !changed.some((file) => file.path === path));
    return (await textsOf(files, paths.slice(0, MOST_USERS))).map(({ path, text }) => ({
      path,
      before: text,
      after: text,
    }));
  };
  const all = await changedFunctions(rules, files, changed, usersOf);
  const targets = all.filter(({ obstacle }) => !obstacle).slice(0, MOST_FUNCTIONS);
  const samples =
    targets.length > 0
      ? await recordCalls(prepared, tree, await rules.recording(files, sources, targets), request.selection)
      : [];
  const recorded = groupBy(samples, ({ target }) => targets[target]);
  return all.map((each) => {
    const isTarget = targets.includes(each);
    const seeds = isTarget ? seedsOf(each, recorded.get(each)?.map(({ call }) => call) ?? []) : [];
    const obstacle = each.obstacle ?? (isTarget ? undefined : "too many functions changed");
    const own = probes.changed.filter(
      ({ path, line }) =>
        path === each.path && each.spans.some(({ start_line, end_line }) => start_line <= line && line <= end_line),
    );
    const ownPlaces = new Set(own.map(({ place }) => place));
    return {
      ...each,
      obstacle,
      seeds,
      isUsual: usualFor(rules, seeds),
      isGuessed: isGuessed(each, seeds),
      calls: 0,
      ownPlaces,
      reaching: 0,
    };
  });
}

function comparisonOf(subject: Subject, replayed: readonly Replayed[]): Comparison {
  const { path, line, name, calls, seeds, ownPlaces, reaching } = subject;
  const own = replayed.filter((each) => each.subject === subject);
  const place = { path, line, function: name, calls };
  if (own.some(({ shown }) => shown)) return { ...place, status: "differs" };
  if (own.some(({ wavers }) => wavers)) return { ...place, status: "unsteady" };
  if (own.length > 0)
    return { ...place, status: "not_called", why: "a difference did not show again when it was replayed" };
  if (calls > 0) return { ...place, status: "same", ...(ownPlaces.size > 0 && { calls_at_change: reaching }) };
  const why =
    subject.obstacle ??
    (seeds.length > 0
      ? "it gave no answer in time"
      : "no test was seen to call it with arguments that can be written down");
  return { ...place, status: "not_called", why: firstLine(redact(why)) };
}

/** Only the search runs code with probes. What it finds is replayed on the code as it is. */
async function findingsIn(
  rules: BehaviourRules,
  request: BehaviourRequest,
  subjects: Subject[],
  { files, changed }: Probes,
): Promise<Finding[]> {
  const { prepared, tree } = request.after;
  const sides = { ...request, after: { prepared, tree: await prepared.trees.withFiles(tree, files) } };
  const goal = { subjects, changedPlaces: new Set(changed.map(({ place }) => place)), seconds: request.seconds };
  return onBothSides(rules, sides, (before, after) => search({ rules, before, after }, goal));
}

async function compareIn(rules: BehaviourRules, request: BehaviourRequest) {
  const probes = await withProbes(rules, changedSources(rules, request));
  const subjects = await subjectsOf(rules, request, probes);
  const findings = subjects.some(({ seeds }) => seeds.length > 0)
    ? await findingsIn(rules, request, subjects, probes)
    : [];
  const replayed =
    findings.length > 0
      ? await onBothSides(rules, request, (before, after) => replay({ rules, before, after }, findings))
      : [];
  const comparisons = subjects.flatMap((subject) => {
    const comparison = comparisonOf(subject, replayed);
    return subject.isEdited || comparison.status !== "not_called" ? [comparison] : [];
  });
  return { replayed, comparisons };
}

function redacted(difference: Difference): Difference {
  return JSON.parse(JSON.stringify(difference), (_, value) => (typeof value === "string" ? redact(value) : value));
}

export async function compareBehaviour(request: BehaviourRequest): Promise<Compared> {
  const [replayed, comparisons]: [Replayed[], Comparison[]] = [[], []];
  for (const [rules, files] of groupBy(request.changed, ({ path }) => rulesOf(path))) {
    const found = rules && (await compareIn(rules, request));
    replayed.push(...(found?.replayed ?? []));
    const unsupported = ({ path }: { path: string }): Comparison => ({
      path,
      line: 1,
      function: path,
      status: "unsupported",
      calls: 0,
    });
    comparisons.push(...(found?.comparisons ?? files.map(unsupported)));
  }
  const shown = replayed.flatMap(({ subject: { path, line, name }, kind, shown }) =>
    shown ? [{ path, line, function: name, kind, ...shown }] : [],
  );
  // One call may lead through several changed functions.
  const distinct = [...groupBy(shown, ({ setup, expression }) => [...setup, expression].join()).values()]
    .flatMap((alike) => alike.slice(0, 1))
    .sort((a, b) => DIFFERENCE_KINDS.indexOf(a.kind) - DIFFERENCE_KINDS.indexOf(b.kind));
  return { differences: distinct.map((each, index) => redacted({ number: index + 1, ...each })), comparisons };
}
