// Decides which tests run, and which of them first.
import { together } from "../core/collections.js";
import { type Omission, type Suite, wholeSuite } from "../core/evidence.js";
import type { Judgement, ProofOptions } from "../core/proof.js";
import { firstLine, plural } from "../core/text.js";
import { keepMap, knownBase, mapBaseline } from "./baseline.js";
import { type Observed, observe } from "./observe.js";
import { lookupIn } from "./outcomes.js";
import { mapProjects } from "./prepare.js";
import { runSuite } from "./run-suite.js";
import { type KnownBase, type Reach, reachOf, testFilesOf } from "./selection/reach.js";
import {
  affectedScope,
  likeliestScope,
  millisecondsOf,
  namesakesIn,
  type Scope,
  shardsOf,
} from "./selection/scopes.js";
import type { SuitesRequest } from "./suites.js";
import { judge } from "./verdict/judge.js";

/** Before a shorter run, or beside one, trying a few tests apart gains nothing. */
const WORTH_TRYING_FIRST_MS = 3000;
const WORTH_TRYING_BESIDE_MS = 15_000;
const WHY = {
  affected: "The patch does not reach them, as far as the base shows, and --affected leaves those out.",
  fail_fast: "A test was already seen to break, and --fail-fast ends there.",
};

interface Request extends SuitesRequest {
  options: ProofOptions;
  cores: number;
}

interface Planned extends Request {
  known: KnownBase;
  testFiles: ReadonlySet<string>;
}

function verdictOn({ options, changedCode }: Request, observed: Observed): Judgement {
  return judge({ ...observed, changedCode, options });
}

function omissionOf({ known, testFiles }: Planned, ran: Suite, why: string): Omission {
  const inRun = lookupIn(ran);
  const all = known.suite?.tests ?? [];
  const left = all.filter((test) => inRun(test).outcome === "missing").length;
  const files = new Set([...ran.tests, ...ran.load_errors].map(({ file }) => file));
  const what = known.suite
    ? `${left} of ${plural(all.length, "test")}`
    : `the tests in ${[...testFiles].filter((file) => !files.has(file)).length} of ${plural(testFiles.size, "test file")}`;
  return { what, why, is_test: true };
}

async function observeScope(request: Planned, scope: Scope, why: string, whole?: Suite): Promise<Observed> {
  const observed = await observe({ ...request, projects: mapProjects(request.projects, { scope }), whole });
  const left_out = omissionOf(request, wholeSuite(observed.evidence.suites), why);
  return { ...observed, evidence: { ...observed.evidence, left_out } };
}

const isConfirmedBreak = ({ verdict, reasons, tests }: Judgement) =>
  verdict === "FAIL" && reasons[0]?.code === "broken-tests" && tests.flaky.length === 0;

/** A few tests can be so odd alone that only all of them settle the matter. */
function standsAlone(judgement: Judgement): boolean {
  const { verdict, reasons, tests } = judgement;
  if (verdict === "INCONCLUSIVE") return reasons.every(({ code }) => code.endsWith("-limit"));
  return (
    isConfirmedBreak(judgement) ||
    (tests.flaky.length === 0 && !reasons.some(({ code }) => code.startsWith("command-")))
  );
}

/** Only the patched tree runs, unless something newly fails there. */
async function findBreak(request: Planned, scope: Scope): Promise<Observed | undefined> {
  const { projects, patch, known, progress } = request;
  const hasBaseTests = patch.files.every(({ role }) => role === "source");
  const suite = await runSuite({ ...projects.proposed, scope }, patch.patched, undefined, {
    baselineMs: () => known.suite?.duration_ms,
    hasBaseTests,
  });
  const onBase = known.suite && lookupIn(known.suite);
  const failing = [
    ...suite.tests.filter(({ outcome }) => outcome === "failed"),
    ...suite.load_errors.map((error) => ({ ...error, id: error.file })),
  ];
  const newly = failing.filter((test) => onBase?.(test).outcome !== "failed");
  if (suite.limit || newly.length === 0) return undefined;
  // A patch with tests needs further suites, which the files that fail are enough for.
  const files = scope.files.filter((file) => newly.some((test) => test.file === file));
  const narrows = !hasBaseTests && files.length > 0 && files.length < scope.files.length / 2;
  const quiet = { ...request, progress: () => {} };
  const observed = await (narrows
    ? observeScope(quiet, { ...scope, files }, WHY.fail_fast)
    : observeScope(quiet, scope, WHY.fail_fast, suite));
  const judgement = verdictOn(request, observed);
  if (!isConfirmedBreak(judgement)) return undefined;
  progress(firstLine(judgement.reasons[0]?.message ?? ""), "finding");
  return observed;
}

async function observeWhole(request: Planned, reach: Reach | undefined): Promise<Observed> {
  const { known, options, projects, store, patch, cores } = request;
  const suitesAtOnce = patch.files.every(({ role, grafts }) => role === "source" && !grafts) ? 1 : 2;
  const shards = reach ? shardsOf(reach, known, Math.floor(Math.min(cores, 8) / suitesAtOnce)) : [];
  const isLong = (known.suite?.duration_ms ?? 0) >= WORTH_TRYING_BESIDE_MS;
  const likeliest = reach && isLong && !options.fail_fast && likeliestScope(reach, known);
  // A baseline that came from an earlier patch has no map, and the next request for affected tests will want one.
  const lacksMap = options.affected && known.suite && !known.isMapped && cores > suitesAtOnce;
  const [observed] = await together([
    observe({ ...request, shards }),
    likeliest && findBreak(request, likeliest),
    lacksMap && mapBaseline(projects.baseline, store, patch.base),
  ]);
  if (shards.length > 1 && !wholeSuite(observed.evidence.suites).shards) {
    const traces = known.traces.map((trace) => ({ ...trace, is_divisible: false }));
    await keepMap(projects.baseline, store, patch.base, traces);
  }
  return observed;
}

/** What `--fail-fast` tries, in turn, before the tests that it would end with. */
function firstScopes({ known, options }: Planned, reach: Reach, affected?: Scope): Scope[] {
  const wholeMs = known.suite?.duration_ms;
  const affectedMs = affected && millisecondsOf(known, affected);
  const isShort = (affectedMs ?? wholeMs ?? Number.POSITIVE_INFINITY) < WORTH_TRYING_FIRST_MS;
  const likeliest = isShort ? undefined : likeliestScope(reach, known);
  const namesakes = likeliest && likeliestScope(namesakesIn(reach), known);
  const isFewer = namesakes && namesakes.files.length < likeliest.files.length / 2;
  // Without traces the times are guesses, and the slow tests may well be among the rest.
  const isNarrow = known.traces.length === 0 || (affectedMs ?? 0) <= (wholeMs ?? 0) / 2;
  return [isFewer ? namesakes : undefined, likeliest, isNarrow && !options.affected ? affected : undefined].flatMap(
    (scope) => scope ?? [],
  );
}

export async function observeInStages(given: Request): Promise<Observed> {
  const { store, patch, options, projects, progress } = given;
  const known = await knownBase(projects.baseline, store, patch.base);
  const request = { ...given, known, testFiles: await testFilesOf(patch, known.suite) };
  const mayUseReach = options.affected || options.fail_fast || (known.suite?.duration_ms ?? 0) >= WORTH_TRYING_FIRST_MS;
  if (!mayUseReach) return observeWhole(request, undefined);
  const reach = await reachOf(patch, known, request.testFiles);
  const reached = affectedScope(reach, known, request.testFiles, options);
  const scope = typeof reached === "string" ? undefined : reached;
  for (const first of options.fail_fast ? firstScopes(request, reach, scope) : []) {
    const broken = await findBreak(request, first);
    if (broken) return broken;
  }
  const whyAll = reach.whyAll ?? (typeof reached === "string" ? reached : undefined);
  if (options.affected && scope && !whyAll) {
    const observed = await observeScope(request, scope, WHY.affected);
    if (standsAlone(verdictOn(request, observed))) return observed;
  }
  if (options.affected)
    progress(`Running every test, since ${whyAll ?? "the affected ones settle nothing alone"}`, "finding");
  return observeWhole(request, reach);
}
