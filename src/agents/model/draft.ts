// The built-in agent's patch so far. It is a tree, and holds only edits that the run would accept.
import { unique } from "../../core/collections.js";
import { tidyPath } from "../../core/paths.js";
import { clip, decode } from "../../core/text.js";
import type { Edit } from "../../patch/edits.js";
import { inspectTree, outOfScope } from "../../patch/inspect.js";
import type { AgentContext, Offer } from "../agent.js";
import { proposalOfEdits } from "../edits.js";
import { section } from "../prompts.js";

const MAX_DIFF_CHARACTERS = 40_000;
const MAX_RESULT_CHARACTERS = 8000;

interface Edited {
  /** The draft with these edits, acceptable or not. */
  offer: Offer;
  /** Why they were left out of the draft, for the model. */
  fault?: string;
  /** Whether the draft is now one that it has not been before. */
  isNew?: boolean;
}

export class Draft {
  offer: Offer & { kind: "patch" };
  /** Every tree that it has been, in order. */
  private readonly versions: string[];

  constructor(
    private readonly context: AgentContext,
    private readonly allowedPaths: readonly string[],
  ) {
    this.offer = { kind: "patch", summary: "", tree: context.tree };
    this.versions = [context.tree];
  }

  get tree(): string {
    return this.offer.tree;
  }

  get isEmpty(): boolean {
    return this.tree === this.context.tree;
  }

  /** Makes all of these edits, or none. */
  async edit(edits: readonly Edit[], summary: string): Promise<Edited> {
    const { trees, tree: base } = this.context;
    const faultOf = (why: string) =>
      `### Edits that were not made\n${clip(JSON.stringify(edits), MAX_RESULT_CHARACTERS)}\n${why}`;
    const offer = await proposalOfEdits(trees, this.tree, edits, summary || this.offer.summary);
    if (offer.kind === "refused") {
      // The scope is named first: a better snippet would not mend that.
      const [refusal = offer.refusal] = outOfScope(unique(edits.map(({ path }) => tidyPath(path))), this.allowedPaths);
      return { offer: { ...offer, refusal }, fault: faultOf(refusal.message) };
    }
    const refusals =
      offer.tree === base ? [] : (await inspectTree(trees, base, offer.tree, this.allowedPaths)).refusals;
    if (refusals.length > 0) return { offer, fault: faultOf(refusals.map(({ message }) => message).join("\n")) };
    this.offer = offer;
    const isNew = !this.versions.includes(offer.tree);
    if (isNew) this.versions.push(offer.tree);
    return { offer, isNew };
  }

  /** A recorded call, so a step that is run again shows the model what it showed before. */
  async test(turn: number): Promise<string> {
    if (this.isEmpty) return "### The tests were not run\nYou have made no edits.";
    const { context, tree } = this;
    context.progress("Running the tests on a draft");
    const failures = await context.call(`tests-${turn}`, 0, async () => ({
      reply: (await context.runTests?.(tree)) ?? "",
      cost_usd: 0,
    }));
    return `### The tests, with draft ${this.number}\n${clip(failures, MAX_RESULT_CHARACTERS) || "None failed."}`;
  }

  async describe(): Promise<string> {
    if (this.isEmpty) return "";
    const diff = decode(await this.context.trees.diff(this.context.tree, this.tree));
    return section(`Your edits so far, which are applied (draft ${this.number})`, clip(diff, MAX_DIFF_CHARACTERS));
  }

  private get number(): number {
    return this.versions.indexOf(this.tree);
  }
}
