// Sorts every test by what the suites showed of it.
import { groupBy } from "../core/collections.js";
import { type LoadError, type Report, type Suites, wholeSuite } from "../core/evidence.js";
import { bareName, isStrayError, type Lookup, lookupIn, type Observation, type TestName } from "./outcomes.js";

export type Kind =
  "fixed" | "broken" | "rewritten" | "removed" | "vanished" | "skipped" | "never_ran" | "pre_existing" | "unchanged";

export interface Compared extends TestName {
  kind: Kind;
  /** The failure that puts it in its kind. */
  failure?: Observation;
  /** For a fixed test: on the base it could not even be loaded. */
  isNewApi?: boolean;
  /** The suites that differ on a test that is to be run again. */
  between?: readonly [base: "baseline" | "control", patch: "frozen" | "proposed"];
}

type Reports = { [Name in keyof Suites]: Report };
type Sides = Record<"baseline" | "frozen" | "whole" | "control", Observation>;

/** What the patch's text says of a test. */
export interface Edits {
  /** The patch changes the test's own code. */
  isEdited(test: TestName): boolean;
  /** The test is inside a source file that the patch adds, so no suite on the base's source can have it. */
  isInNewSource(test: TestName): boolean;
}

export function compare(suites: Reports, edits?: Edits): Compared[] {
  const whole = wholeSuite(suites);
  const [inBaseline, inFrozen, inWhole] = [lookupIn(suites.baseline), lookupIn(suites.frozen), lookupIn(whole)];
  const inControl: Lookup = suites.control ? lookupIn(suites.control) : () => ({ outcome: "missing" });
  const sidesOf = (test: TestName): Sides => ({
    baseline: inBaseline(test),
    frozen: inFrozen(test),
    whole: inWhole(test),
    control: inControl(test),
  });
  const tests = new Map(
    [suites.baseline, suites.frozen, whole]
      .flatMap((suite) => suite.tests)
      .map(({ id, file, step }) => [id, { id, file, step }]),
  );
  const compared = [...tests.values()].map((test) => ({
    ...test,
    ...sort(test, sidesOf(test), suites.proposed ? "proposed" : "frozen", edits),
  }));
  return [...excuseMoves(compared, sidesOf), ...unloadedFiles(suites.baseline, whole, compared, inBaseline)];
}

function sort(
  test: TestName,
  sides: Sides,
  wholeName: "frozen" | "proposed",
  edits?: Edits,
): Omit<Compared, keyof TestName> {
  const { baseline, frozen, whole, control } = sides;
  const [was, held, now] = [baseline.outcome, frozen.outcome, whole.outcome];
  if (now === "failed") {
    // Its file did not load in the base's suites, so only the patch's version of the file can have brought it.
    const isNew = baseline.loadError && !whole.loadError && (held === "missing" || frozen.loadError);
    if (was !== "failed" || held === "passed" || isNew || frozen.exit_code === 0)
      return { kind: "broken", failure: whole, between: ["baseline", wholeName] };
    // Nobody knows what it would have done on the base, so its failure there excuses nothing.
    const isFirstRun = (!hasRun(baseline) && hasRun(whole)) || (baseline.loadError && !whole.loadError);
    return { kind: isFirstRun ? "never_ran" : "pre_existing", failure: whole };
  }
  if ([baseline, frozen, whole].some(({ exit_code }) => exit_code !== undefined)) return sortByExitCode(sides);
  const isOfBase = was !== "missing" && !(baseline.loadError && held === "missing");
  if (isOfBase && was !== "skipped" && held === "failed") {
    // A test that the patch leaves as it is may have failed by chance.
    const mayWaver = was === "passed" && now === "passed" && !frozen.loadError && edits?.isEdited(test) === false;
    return { kind: "rewritten", failure: frozen, ...(mayWaver && { between: ["baseline", "frozen"] }) };
  }
  if (isOfBase && held === "missing") return { kind: "vanished" };
  if (isOfBase && now === "missing") return { kind: "removed" };
  if (isOfBase && was !== "skipped" && (held === "skipped" || now === "skipped")) return { kind: "skipped" };
  // An error that is gone may only have been silenced, so that is no fix.
  if (now !== "passed" || isStrayError(test)) return { kind: "unchanged" };
  if (was === "failed" && held === "passed")
    return { kind: "fixed", failure: baseline, between: ["baseline", "frozen"] };
  if (!isOfBase && edits?.isInNewSource(test))
    return { kind: "fixed", isNewApi: true, between: ["baseline", wholeName] };
  // When a file does not load in control, its old and unedited tests fail along with the new one.
  const tells = control.outcome === "failed" && (!control.loadError || !isOfBase || edits?.isEdited(test));
  if (!tells) return { kind: "unchanged" };
  return {
    kind: "fixed",
    failure: control,
    isNewApi: control.loadError !== undefined,
    between: ["control", "proposed"],
  };
}

const hasRun = ({ loadError, in_setup }: Observation) => !loadError && !in_setup;

/** A program that gives only an exit code, and does not fail with the whole patch. It is never fixed or skipped. */
function sortByExitCode({ baseline, frozen, whole }: Sides): Omit<Compared, keyof TestName> {
  if (frozen.outcome === "failed" && baseline.outcome !== "missing") return { kind: "rewritten", failure: frozen };
  const hadPassed = baseline.outcome === "passed" || baseline.exit_code === 0;
  if (hadPassed && whole.outcome === "missing") return { kind: "removed" };
  return { kind: baseline.outcome === "passed" && whole.outcome === "skipped" ? "skipped" : "unchanged" };
}

/** A test that is gone has only moved, or got other parameter IDs, if as many of its name have come and do as well. */
function excuseMoves(compared: readonly Compared[], sidesOf: (test: TestName) => Sides): Compared[] {
  const isGone = ({ kind }: Compared) => kind === "removed" || kind === "vanished";
  if (!compared.some(isGone)) return [...compared];
  return [...groupBy(compared, bareName).values()].flatMap((namesakes) => {
    const arrivals = namesakes.filter((test) => sidesOf(test).baseline.outcome === "missing");
    const moved = new Set<Compared>();
    for (const test of namesakes.filter(isGone)) {
      const { baseline, frozen } = sidesOf(test);
      const wasSkipped = baseline.outcome === "skipped" && frozen.outcome !== "passed";
      const standIn = arrivals.find((other) => {
        if (moved.has(other) || (test.kind === "vanished" && other.file !== test.file)) return false;
        const { outcome } = sidesOf(other)[test.kind === "vanished" ? "frozen" : "whole"];
        return outcome === "passed" || (wasSkipped && outcome === "skipped");
      });
      if (standIn) moved.add(test).add(standIn);
    }
    // An old test is no fix just because its new file does not load on the base.
    return namesakes.map(
      (test): Compared =>
        moved.has(test) && (isGone(test) || test.isNewApi) ? { id: test.id, file: test.file, kind: "unchanged" } : test,
    );
  });
}

/** Load errors that no known test answers for. */
function unloadedFiles(baseline: Report, whole: Report, compared: readonly Compared[], inBaseline: Lookup): Compared[] {
  const answered = new Set(compared.map(({ failure }) => failure?.loadError));
  const inWhole = lookupIn({ ...whole, tests: [] });
  const asTest = ({ file, step }: LoadError) => ({ id: file || "(the whole suite)", file, step });
  const failing = whole.load_errors
    .filter((error) => !answered.has(error))
    .map(
      (error): Compared => ({
        ...asTest(error),
        kind: inBaseline(asTest(error)).outcome === "failed" ? "pre_existing" : "broken",
        failure: inWhole(asTest(error)),
      }),
    );
  const dropped = baseline.load_errors
    .filter((error) => !answered.has(error) && !whole.tests.some((test) => inBaseline(test).loadError === error))
    .filter((error) => inWhole(asTest(error)).outcome === "missing")
    .map((error): Compared => ({ ...asTest(error), kind: "removed" }));
  return [...failing, ...dropped];
}
