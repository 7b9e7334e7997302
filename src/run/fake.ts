// The stand-ins of `start --fake`. They call nothing and read nothing of the user's repository.
import { posix } from "node:path";
import type { Agent } from "../agents/agent.js";
import type { Retriever } from "../core/plan.js";

const FAKE_FILE = "repopilot-fake.txt";

/** A path that the scope gate lets through. */
function pathWithin([pattern = "."]: readonly string[]): string {
  if (!/[*?{]/.test(pattern)) return posix.join(pattern, pattern === "." || pattern.endsWith("/") ? FAKE_FILE : "");
  return pattern
    .replace(/\{([^,}]*)[^}]*\}/g, "$1")
    .replace(/\[(\w)[^\]]*\]/g, "$1")
    .replace(/\*+/g, "fake")
    .replaceAll("?", "x");
}

export const fakeAgent: Agent = {
  async propose({ allowed_paths }, { trees, tree, call }) {
    const text = await call("fake", 0, async () => ({ reply: "A fake run wrote this.\n", cost_usd: 0 }));
    const files = new Map([[pathWithin(allowed_paths), Buffer.from(text)]]);
    return { kind: "patch", summary: "A fake patch.", tree: await trees.withFiles(tree, files) };
  },
  critique: ({ role }, { call }) =>
    call("fake", 0, async () => ({
      reply: { decision: "APPROVE" as const, summary: `A fake ${role}.`, findings: [] },
      cost_usd: 0,
    })),
};

export const fakeRetriever: Retriever = {
  plan: async () => ({ files: [], unknowns: ["A fake run does not read the repository."] }),
  context: async () => [],
  search: async () => [],
};
