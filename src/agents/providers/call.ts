// One start of an agent's program, as a recorded call on a fresh copy. A start that its provider cuts short is
// recorded with its edits and its conversation, and the next one goes on from them.
import { StepFailure } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { clip } from "../../core/text.js";
import { inspectTree } from "../../patch/inspect.js";
import { type AgentContext, type Charged, ChargedFailure, OutOfMoney, type Receipt } from "../agent.js";
import { withoutCredentials } from "../credentials.js";
import { type Complaint, failureOf, ProviderFailure } from "../failures.js";
import { paragraphs, withinLimit } from "../prompts.js";
import { withRetries } from "../retry.js";
import { type Installation, type OpenedSandbox, openAgentSandbox } from "./agent-sandbox.js";
import { type Copy, openCopy } from "./copy.js";
import { credentialsIn } from "./login.js";
import type { Network } from "./network/allowed.js";
import type { Provider, Turn } from "./provider.js";
import { installInto, type TestAccess } from "./test-access.js";

const MAX_REPLY_CHARACTERS = 200_000;
/** Only the program sees `Retry-After`, so it gets a few tries of its own before it is started again. */
const MAX_OWN_RETRIES = 2;
const INSTRUCTIONS = /(^|\/)((AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md$|\.(agents|claude)\/)/i;
const GO_ON =
  "You were cut off, and can now go on. The folder has your edits so far, without ignored files. Here is the work again.";

export interface ProviderSetup {
  provider: Provider;
  installation: Installation;
  network: Network;
  seconds: number;
  retries: number;
}

interface AgentCall<T> extends TestAccess {
  name: string;
  tree: string;
  turn: Turn;
  /** What is recorded of the agent's last message and its copy. */
  keep(text: string, copy: Copy): Promise<T>;
}

/** A call, with all that it is made in. */
interface Start<T> extends ProviderSetup, AgentCall<T> {
  context: AgentContext;
  budgetUsd?: number;
  earlier?: Unfinished;
}

interface Unfinished {
  /** The edits to the call's tree, in base64. Empty if there are none. */
  diff: string;
  /** The program's own record of the conversation, by paths in its home. */
  session?: Record<string, string>;
}

/** Agents obey these files, so a patch must not reach its critic through them. The diff still shows them. */
function patchedInstructions({ work }: Turn): string[] {
  return "role" in work ? work.changed_files.filter((path) => INSTRUCTIONS.test(path)) : [];
}

const scrubbed = ({ login }: Installation, text: string) => redact(withoutCredentials(text, credentialsIn(login)));

/** Undefined for edits that must not be stored. */
async function editsIn(
  { context: { trees }, tree, installation }: Start<unknown>,
  copy: Copy,
): Promise<string | undefined> {
  const read = await copy.readTree();
  if ("refusal" in read) return undefined;
  if (read.tree === tree) return "";
  const { diff, refusals } = await inspectTree(trees, tree, read.tree, []);
  return refusals.length > 0 || holdsCredential(installation, diff) ? undefined : diff.toString("base64");
}

export function holdsCredential({ login }: Installation, diff: Buffer): boolean {
  return withoutCredentials(diff.toString(), credentialsIn(login)) !== diff.toString();
}

async function failureAfter(
  start: Start<unknown>,
  complaint: Complaint,
  receipt: Receipt,
  { copy, sandbox }: { copy: Copy; sandbox: OpenedSandbox },
): Promise<ChargedFailure> {
  const { provider, installation, earlier } = start;
  const failure = failureOf(provider, { ...complaint, message: scrubbed(installation, complaint.message) }, receipt);
  const { cause, isTransient, failureClass } = failure;
  // The program may be unable to read its earlier conversation, after an update for example.
  const blamesSession = !!earlier?.session && !isTransient && (cause === "fault" || cause === "bad-request");
  if (!provider.session || !(blamesSession || failureClass.startsWith("RETRYABLE_"))) return failure;
  const diff = await editsIn(start, copy);
  if (diff === undefined) return failure;
  const { folder, without = "" } = provider.session;
  const files = blamesSession ? [] : await sandbox.readRecords(folder);
  const session = files.map(([path, text]) => [path, scrubbed(installation, text.replace(without, ""))]);
  const unfinished: Unfinished = { diff, session: session.length > 0 ? Object.fromEntries(session) : undefined };
  return new ProviderFailure(failure, { ...receipt, unfinished }, cause, isTransient || blamesSession);
}

async function perform<T>(start: Start<T>): Promise<Charged<T>> {
  const { provider, installation, network, context, turn, tests, budgetUsd, earlier } = start;
  const { trees, signal } = context;
  const outOfMoney = new OutOfMoney(`${provider.name} has used up the run's money.`);
  if (budgetUsd !== undefined && budgetUsd <= 0) throw new ChargedFailure(outOfMoney, { cost_usd: 0 });
  const tree = earlier?.diff ? await trees.apply(start.tree, Buffer.from(earlier.diff, "base64")) : start.tree;
  await using copy = await openCopy(trees, tree, [...provider.hidden, ...patchedInstructions(turn)]);
  await using sandbox = await openAgentSandbox(installation, {
    parent: trees.folder,
    copy: { source: copy.path, writable: !turn.schema },
    project: tests && { ...tests, mounts: await installInto(copy, tests, signal) },
    files: earlier?.session,
    network,
    seconds: start.seconds,
    signal,
  });
  const receiptOf = (spent: Partial<Receipt> = {}): Receipt => ({
    ...spent,
    cost_usd: spent.cost_usd ?? budgetUsd ?? 0,
    refused_hosts: sandbox.refusedHosts().map((host) => scrubbed(installation, host)),
    warnings: [network.hosts ? undefined : network.warning, start.warning].filter((each) => each !== undefined),
  });
  const charging = (receipt: () => Receipt) => (error: unknown) =>
    Promise.reject(error instanceof StepFailure ? new ChargedFailure(error, receipt()) : error);
  const prompt = paragraphs(earlier && (earlier.diff || earlier.session) && GO_ON, turn.prompt);
  const terms = { budgetUsd, resumes: !!earlier?.session, retries: Math.min(start.retries, MAX_OWN_RETRIES) };
  const { text, complaint, ...spent } = await provider
    .converse({ ...turn, ...terms, prompt }, sandbox)
    .catch(charging(receiptOf));
  const receipt = receiptOf(spent);
  if (complaint && budgetUsd !== undefined && (spent.cost_usd ?? 0) >= budgetUsd)
    throw new ChargedFailure(outOfMoney, receipt);
  if (complaint) throw await failureAfter(start, complaint, receipt, { copy, sandbox });
  const reply = scrubbed(installation, clip(text, MAX_REPLY_CHARACTERS));
  return { ...receipt, reply: await start.keep(reply, copy).catch(charging(() => receipt)) };
}

export function callAgent<T>(setup: ProviderSetup, context: AgentContext, call: AgentCall<T>): Promise<T> {
  const { turn } = call;
  const prompt = withinLimit(turn.work, redact(paragraphs(turn.prompt, turn.complaint)));
  return withRetries(context, setup.retries, async () => {
    const left = (await context.left?.()) ?? {};
    // It may spend all that is left, so that is what a start with no reported cost is charged.
    const budgetUsd = setup.provider.isMetered ? left.usd : undefined;
    const terms = { budgetUsd, seconds: Math.min(setup.seconds, left.seconds ?? setup.seconds) };
    return context.call(call.name, Math.max(0, budgetUsd ?? 0), (earlier) =>
      perform({ ...setup, ...call, ...terms, context, turn: { ...turn, prompt }, earlier: earlier as Unfinished }),
    );
  });
}
