// A program that names every export, option and field of the library at 0.1.0. It stays as it is.
import {
  type LineRange,
  type Notice,
  type Options,
  type SearchAnswer,
  type SearchOptions,
  type SearchResult,
  type SymbolKind,
  search,
  type TestSummary,
  UserError,
  type Verdict,
  type Verification,
  type VerifyOptions,
  verify,
} from "repopilot";

const steps: string[] = [];
const options: Options = {
  directory: ".",
  db: undefined,
  env: undefined,
  onProgress: (message: string) => void steps.push(message),
  signal: new AbortController().signal,
};
const asked: VerifyOptions = {
  ...options,
  revision: "HEAD",
  patch: undefined as string | Uint8Array | undefined,
  expectFix: ["test/cart.test.js::rounds"],
  requireFix: true,
  allowWrite: ["src"],
  allowNewDependencies: false,
  testTimeout: 100_000,
  sandbox: undefined as "bubblewrap" | "docker" | "seatbelt" | undefined,
  accept: "0".repeat(64),
};
const result: Verification = await verify(asked);

const exits: Record<Verdict, number> = {
  REFUSED: 4,
  INCONCLUSIVE: 2,
  FAIL: 1,
  NEEDS_REVIEW: 3,
  PASS_WITH_PRE_EXISTING_FAILURES: 0,
  PASS: 0,
  NO_REGRESSION: 0,
};
const assurance: "ASSURANCE_FULL" | "ASSURANCE_PARTIAL" | "ASSURANCE_NONE" = result.assurance;
const tests: TestSummary = result.tests;
const lists: string[][] = [tests.fixed, tests.new_api, tests.broken, tests.pre_existing, tests.flaky];
const names: string[] = [result.run_id, result.base_commit, result.patch_sha256];
const numbers: number[] = [result.schema_version, result.exit_code, exits[result.verdict], tests.passed_count];
const ranges: LineRange[] = [result.unproven, result.unrun, result.not_reached].flatMap((each) => each ?? []);
const notices: Notice[] = [...result.reasons, ...result.warnings];

const kinds: SymbolKind[] = ["class", "function", "method", "async_function", "async_method", "code", "text"];
const query: SearchOptions = { ...options, limit: 1, files: false, paths: ["src"], kinds };
const answer: SearchAnswer = await search("total percent off", query);
const places = answer.results.map(({ path, symbol, kind, start_line, end_line, score, reasons }: SearchResult) => [
  `${path}:${start_line}-${end_line} ${kind} ${symbol}`,
  score > 0 && reasons.length > 0,
]);

const error: unknown = await verify({ revision: "no-such-branch" }).catch((thrown) => thrown);

console.log(
  JSON.stringify({
    verdict: result.verdict,
    assurance,
    lists,
    numbers,
    names: names.map((name) => typeof name),
    changed: result.changed_files,
    ranges: ranges.map(({ path, start_line, end_line }) => [path, start_line, end_line]),
    notices: notices.map(({ code, message, hint, path, line }) => [code, message, hint, path, line]),
    places,
    hasWarnings: Array.isArray(answer.warnings),
    hasSteps: steps.length > 0,
    error: error instanceof UserError && [error.code, typeof error.hint, error.notice.message === error.message],
  }),
);
