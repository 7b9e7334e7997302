// Any provider as implementer and critic.
import type { Notice } from "../../core/errors.js";
import { StepFailure } from "../../core/run.js";
import { clip, listed } from "../../core/text.js";
import { inspectTree } from "../../patch/inspect.js";
import type { Agent, AgentContext, PatchRequest, Submission } from "../agent.js";
import { critiqueForm, critiqueSchema } from "../critique.js";
import {
  criticRules,
  DECISIONS,
  describePatchRequest,
  describeSubmission,
  IMPLEMENTER_RULES,
  paragraphs,
  section,
} from "../prompts.js";
import { answerTo, jsonSchemaOf, readReply } from "../replies.js";
import { callAgent, holdsCredential, type ProviderSetup } from "./call.js";
import type { Copy } from "./copy.js";
import type { Provider } from "./provider.js";
import { testAccessFor } from "./test-access.js";

const MAX_SUMMARY_CHARACTERS = 4000;
const DECLINED = /^\W*CANNOT DO:\W*/m;
const HOW_TO_WORK = `Edit the files in the current folder. It is a throwaway copy, and what you leave changed in it is your patch.
Do not commit, and leave .git alone. Remove your scratch files, and what tests leave behind: \`git status\` shows them. Nobody can answer questions.
End with a short summary. If the task cannot be done, change nothing and end with a line that starts "CANNOT DO:" and says why.`;
const HOW_TO_TEST =
  "The dependencies are installed, and are read-only. Before you finish, run the tests, or those that concern your change:";

/** The diff is base64, so that it is stored byte for byte. */
type Outcome = { summary: string } & ({ diff: string } | { refusal: Notice } | { declined: true });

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
  if (holdsCredential(installation, diff)) {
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
      const access = context.projectTests && testAccessFor(setup.installation, await context.projectTests());
      const testCommand = access?.tests?.command;
      const prompt = paragraphs(
        IMPLEMENTER_RULES,
        describePatchRequest(patchRequest, earlier !== undefined),
        section("Running the tests", testCommand && `${HOW_TO_TEST}\n\`\`\`sh\n${testCommand}\n\`\`\``),
        HOW_TO_WORK,
      );
      const { summary, ...outcome } = await callAgent(setup, context, {
        name: "implement",
        tree: earlier ?? context.tree,
        turn: { work: patchRequest, prompt, testCommand },
        ...access,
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
