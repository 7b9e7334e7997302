import { type Command, InvalidArgumentError } from "commander";
import { SYMBOL_KINDS, type SymbolKind } from "../../core/plan.js";
import { GROUPS } from "../groups.js";
import { readText } from "../input.js";
import { amount, collect, count } from "../options.js";
import { renderAnalysis, renderAnswer, renderIndexReport } from "../render/search.js";
import { inSession } from "../session.js";

interface ProviderFlags {
  allowLiveProvider?: boolean;
  unmetered?: boolean;
}

interface SearchFlags extends ProviderFlags {
  limit?: number;
  files?: boolean;
  path?: string[];
  kind?: SymbolKind[];
}

function collectKind(text: string, earlier: SymbolKind[] = []): SymbolKind[] {
  const kind = SYMBOL_KINDS.find((each) => each === text);
  if (kind) return [...earlier, kind];
  throw new InvalidArgumentError(`It must be one of ${SYMBOL_KINDS.join(", ")}.`);
}

function withProviderFlags(command: Command, allows: string): Command {
  return command
    .option("--allow-live-provider", `allow sending ${allows}`)
    .option("--unmetered", "allow a provider whose cost cannot be bounded");
}

function addSearchCommand(program: Command): void {
  const command = program
    .command("search")
    .helpGroup(GROUPS.everyday)
    .description("find the code for a question, a task or a traceback")
    .argument("<query...>", "what to look for, or - for stdin")
    .option("--limit <n>", "results to give (default: 10)", count)
    .option("--files", "give one result for each file")
    .option("--path <path>", "look only in this file, folder or glob (repeatable)", collect)
    .option("--kind <kind>", `give only these: ${SYMBOL_KINDS.join(", ")} (repeatable)`, collectKind);
  withProviderFlags(command, "the query to an embeddings endpoint").action(
    (words: string[], { path: paths, kind: kinds, ...flags }: SearchFlags) =>
      inSession(command, async ({ app, show }) => {
        const { searchCode } = await import("../../app/search/search.js");
        const answer = await searchCode(app, { ...flags, query: await readText(words.join(" ")), paths, kinds });
        await show(answer, () => renderAnswer(answer));
      }),
  );
}

function addIndexCommand(program: Command): void {
  const command = program
    .command("index")
    .helpGroup(GROUPS.upkeep)
    .description("index the checkout and embed its code; goes on from where it was stopped")
    .option("--no-embeddings", "index symbols, words and history only");
  withProviderFlags(command, "code to an embeddings endpoint").action(
    (flags: ProviderFlags & { embeddings: boolean }) =>
      inSession(command, async ({ app, show }) => {
        const report = await (await import("../../app/search/search.js")).indexRepository(app, flags);
        await show(report, () => renderIndexReport(report));
      }),
  );
}

function addAnalyzeCommand(program: Command): void {
  const command = program
    .command("analyze")
    .helpGroup(GROUPS.upkeep)
    .description("ask a model which files and symbols a task must change, and how")
    .argument("<task>", "what should change, or - for stdin")
    .option("--retrieval-limit <n>", "search results that the model's context starts from (default: 8)", count)
    .option("--max-cost-usd <n>", "allow spending this much", amount, 0);
  withProviderFlags(command, "code to a model").action(
    (task: string, flags: ProviderFlags & { retrievalLimit?: number; maxCostUsd: number }) =>
      inSession(command, async ({ app, show }) => {
        const { allowLiveProvider = false, unmetered = false, maxCostUsd, retrievalLimit } = flags;
        const grants = { live_provider: allowLiveProvider, unmetered, max_cost_usd: maxCostUsd };
        const { analyzeTask } = await import("../../app/search/analysis.js");
        const analysis = await analyzeTask(app, { task: await readText(task), grants, retrievalLimit });
        await show(analysis, () => renderAnalysis(analysis));
      }),
  );
}

export function addSearchCommands(program: Command): void {
  addSearchCommand(program);
  addIndexCommand(program);
  addAnalyzeCommand(program);
}
