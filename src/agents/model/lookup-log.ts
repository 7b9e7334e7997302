import type { AgentContext } from "../agent.js";
import { paragraphs, section } from "../prompts.js";
import { type Lookup, lookUp, MAX_LOOKUPS_PER_TURN } from "./lookups.js";

const MAX_CHARACTERS = 100_000;

/** What a model has looked at and tried so far. It is sent again with each request, so only the newest of it is kept. */
export class LookupLog {
  private readonly entries = new Set<string>();

  constructor(private readonly context: AgentContext) {}

  /** Whether it was new. */
  add(entry: string): boolean {
    const isNew = !this.entries.delete(entry);
    this.entries.add(entry);
    for (const oldest of this.entries) if (this.toString().length > MAX_CHARACTERS) this.entries.delete(oldest);
    return isNew;
  }

  /** Whether any of them showed something new. A model that asks for the same things again is going in circles. */
  async lookUp(tree: string, lookups: readonly Lookup[]): Promise<boolean> {
    let isNew = false;
    for (const lookup of lookups.slice(0, MAX_LOOKUPS_PER_TURN)) {
      if (this.add(await lookUp(this.context, tree, lookup))) isNew = true;
    }
    return isNew;
  }

  toString(): string {
    return section("What you have looked at and tried, oldest first", paragraphs(...this.entries));
  }
}
