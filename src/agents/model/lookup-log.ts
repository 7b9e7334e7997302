import type { AgentContext } from "../agent.js";
import { paragraphs, section } from "../prompts.js";
import { type Lookup, lookUp, MAX_LOOKUPS_PER_TURN } from "./lookups.js";

const MAX_CHARACTERS = 100_000;

/** What a model has looked at and tried so far. It is sent again with each request, so it is bounded. */
export class LookupLog {
  private readonly entries = new Set<string>();

  constructor(
    private readonly context: AgentContext,
    private readonly tree: string,
  ) {}

  get isFull(): boolean {
    return this.toString().length >= MAX_CHARACTERS;
  }

  /** Whether it was new. */
  add(entry: string): boolean {
    return this.entries.size < this.entries.add(entry).size;
  }

  /** Whether any of them showed something new. A model that asks for the same things again is going in circles. */
  async lookUp(lookups: readonly Lookup[]): Promise<boolean> {
    const before = this.entries.size;
    for (const lookup of lookups.slice(0, MAX_LOOKUPS_PER_TURN)) {
      if (!this.isFull) this.add(await lookUp(this.context, this.tree, lookup));
    }
    return this.entries.size > before;
  }

  toString(): string {
    return section("What you have looked at and tried", paragraphs(...this.entries));
  }
}
