// Any provider as implementer and critic. Each start is one recorded call, on a fresh copy.
import type { Notice } from "../../core/errors.js";
import { StepFailure } from "../../core/run.js";
import { redact } from "../../core/secrets.js";
import { clip, listed } from "../../core/text.js";
import { inspectTree } from "../../patch/inspect.js";
import {
  type Agent,
  type AgentContext,
  type Charge,
  ChargedFailure,
  OutOfMoney,
  type PatchRequest,
  type Submission,
} from "../agent.js";
import { withoutCredentials } from "../credentials.js";
import { critiqueForm, critiqueSchema } from "../critique.js";
import { failureOf } from "../failures.js";
import {
  criticRules,
  DECISIONS,
  describePatchRequest,
  describeSubmission,
  IMPLEMENTER_RULES,
  paragraphs,
  withinLimit,
} from "../prompts.js";
import { answerTo, jsonSchemaOf, readReply } from "../replies.js";
import { type Installation, openAgentSandbox } from "./agent-sandbox.js";
import { type Copy, openCopy } from "./copy.js";
import { credentialsIn } from "./login.js";
import type { Provider, Turn } from "./provider.js";

const MAX_SUMMARY_CHARACTERS = 4000;
const MAX_REPLY_CHARACTERS = 200_000;
const DECLINED = /^\W*CANNOT DO:\W*/m;
const INSTRUCTIONS = /(^|\/)((AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md$|\.(agents|claude)\/)/i;
const HOW_TO_WORK = `Edit the files in the current folder. It is a throwaway copy, and what you leave changed in it is your patch.
Do not commit, and leave .git alone. Remove your scratch files. Nobody can answer questions.
End with a short summary. If the task cannot be done, change nothing and end with a line that starts "CANNOT DO:" and says why.`;

export interface ProviderSetup {
  provider: Provider;
  installation: Installation;
  seconds: number;
}

interface AgentCall<T> {
  name: string;
  tree: string;
  turn: Turn;
  /** What is recorded of the agent's last message and its copy. */
  keep(text: string, copy: Copy): Promise<T>;
}

/** The diff is base64, so that it is stored byte for byte. */
type Outcome = { summary: string } & ({ diff: string } | { refusal: Notice } | { declined: true });

/** Agents obey these files, so a patch must not reach its critic through them. The diff still shows them. */
function patchedInstructions({ work }: Turn): string[] {
  return "role" in work ? work.changed_files.filter((path) => INSTRUCTIONS.test(path)) : [];
}

function outOfMoney(name: string, charge: Charge): ChargedFailure {
  return new ChargedFailure(new OutOfMoney(`${name} has used up the run's money.`), charge);
}

async function callAgent<T>(
  { provider, installation, seconds }: ProviderSetup,
  context: AgentContext,
  { name, tree, turn, keep }: AgentCall<T>,
): Promise<T> {
  const left = (await context.left?.()) ?? {};
  // It may spend all that is left, so that is what a start with no reported cost is charged.
  const budgetUsd = provider.isMetered ? left.usd : undefined;
  const reserve = Math.max(0, budgetUsd ?? 0);
  const scrub = (text: string) => redact(withoutCredentials(text, credentialsIn(installation.login)));
  const prompt = withinLimit(turn.work, redact(paragraphs(turn.prompt, turn.complaint)));
  return context.call(name, reserve, async () => {
    if (budgetUsd !== undefined && budgetUsd <= 0) throw outOfMoney(provider.name, { cost_usd: 0 });
    await using copy = await openCopy(context.trees, tree, [...provider.hidden, ...patchedInstructions(turn)]);
    await using sandbox = await openAgentSandbox(installation, {
      parent: context.trees.folder,
      copy: { source: copy.path, writable: !turn.schema },
      network: true,
      seconds: Math.min(seconds, left.seconds ?? seconds),
      signal: context.signal,
    });
    const { text, complaint, ...spent } = await provider.converse({ ...turn, prompt, budgetUsd }, sandbox);
    const charge = { ...spent, cost_usd: spent.cost_usd ?? reserve };
    if (complaint && budgetUsd !== undefined && (spent.cost_usd ?? 0) >= budgetUsd)
      throw outOfMoney(provider.name, charge);
    if (complaint) throw failureOf(provider, { ...complaint, message: scrub(complaint.message) }, charge);
    try {
      return { ...charge, reply: await keep(scrub(clip(text, MAX_REPLY_CHARACTERS)), copy) };
    } catch (error) {
      throw error instanceof StepFailure ? new ChargedFailure(error, charge) : error;
    }
  });
}

function summaryIn({ name, forms }: Provider, text: string): string {
  const read = forms ? readReply(forms.summary, text) : { value: text };
  if ("value" in read) return clip(read.value.trim(), MAX_SUMMARY_CHARACTERS);
  const hint = 'It must write {"summary", "changed_paths"} to DEV_AUTOPILOT_OUTPUT_FILE, or print it under the bridge.';
  throw new StepFailure("MECHANICAL_OUTPUT_ERROR", `The output of ${name} cannot be used: ${read.fault}.`, hint);
}

async function outcomeOf(
  { provider, installation }: ProviderSetup,
  { trees, tree: base }: AgentContext,
  patchRequest: PatchRequest,
  text: string,
  copy: Copy,
): Promise<Outcome> {
  const metadata = patchRequest.run?.gates.allow_git_writes ? [] : await copy.changedMetadata();
  if (metadata.length > 0) {
    const message = `${provider.name} changed git's own files in its copy: ${listed(metadata.map((path) => `.git/${path}`))}.`;
    const hint = "Your repository is untouched. A job can let an agent commit in its copy with gates.allow_git_writes.";
    throw new StepFailure("SECURITY_VIOLATION", message, hint);
  }
  const summary = summaryIn(provider, text);
  if (DECLINED.test(summary)) return { summary: summary.replace(DECLINED, ""), declined: true };
  const read = await copy.readTree();
  if ("refusal" in read) return { summary, ...read };
  // Scope is left to the run. What is checked here is what must not even be stored.
  const { diff, refusals } = await inspectTree(trees, base, read.tree, []);
  if (withoutCredentials(diff.toString(), credentialsIn(installation.login)) !== diff.toString()) {
    const message = `${provider.name} wrote its credential into the patch.`;
    throw new StepFailure(
      "SECURITY_VIOLATION",
      message,
      "The patch was thrown away. Consider revoking the credential.",
    );
  }
  return refusals[0] ? { summary, refusal: refusals[0] } : { summary, diff: diff.toString("base64") };
}

export function providerAgent(setup: ProviderSetup): Agent {
  const { provider } = setup;
  return {
    async propose(patchRequest, context) {
      context.progress(`${provider.name} is working on the task`);
      const earlier = patchRequest.previous?.tree;
      const { summary, ...outcome } = await callAgent(setup, context, {
        name: "implement",
        tree: earlier ?? context.tree,
        turn: {
          work: patchRequest,
          prompt: paragraphs(IMPLEMENTER_RULES, describePatchRequest(patchRequest, earlier !== undefined), HOW_TO_WORK),
        },
        keep: (text, copy) => outcomeOf(setup, context, patchRequest, text, copy),
      });
      if ("declined" in outcome) return { kind: "declined", summary };
      if ("refusal" in outcome) return { kind: "refused", summary, refusal: outcome.refusal };
      return {
        kind: "patch",
        summary,
        tree: await context.trees.apply(context.tree, Buffer.from(outcome.diff, "base64")),
      };
    },

    critique(work: Submission, context) {
      context.progress(`${provider.name} is doing the ${work.role}`);
      const where = "The current folder holds the code with the patch applied.";
      const prompt = paragraphs(criticRules(work.role), where, describeSubmission(work), DECISIONS);
      const schema = jsonSchemaOf(critiqueSchema);
      return answerTo(critiqueForm(work, provider.forms?.[work.role] ?? critiqueSchema), (name, complaint) =>
        callAgent(setup, context, {
          name,
          tree: work.tree,
          turn: { work, prompt, complaint, schema },
          keep: async (text) => text,
        }),
      );
    },
  };
}
