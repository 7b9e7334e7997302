import { openCritic, openImplementer } from "../../../src/app/agents/open.js";
import { currentTrees, openTrees } from "../../../src/app/runs/workspace.js";
import { openRetriever } from "../../../src/app/search/search.js";
import { sha256 } from "../../../src/core/hash.js";
import { withoutTests } from "../../../src/core/proof.js";
import { NO_GRANTS } from "../../../src/core/run.js";

export const GRANTS = { ...NO_GRANTS, run: true, live_provider: true, unmetered: true };
const ASSIGNMENT = { task: "Round the total to the nearest cent", allowed_paths: [] };

/** An agent at work on a repository, without a run around it. Calls are recorded as JSON, as a run records them. */
export async function openTestAgent(repo, choice, extras = {}) {
  const app = await repo.app();
  const trees = await openTrees(app);
  const { commit, committed: tree } = await currentTrees(trees);
  const calls = new Map();
  let unfinished = null;
  const keepWork = (error) => {
    unfinished = error.charge?.unfinished;
    throw error;
  };
  async function call(name, reserve, perform) {
    if (!calls.has(name))
      calls.set(name, JSON.stringify({ reserve, ...(await perform(unfinished ?? undefined).catch(keepWork)) }));
    return JSON.parse(calls.get(name)).reply;
  }
  const agentContext = { trees, tree, call, progress() {}, signal: app.signal, ...extras };
  if (choice.name === "model")
    agentContext.retriever = await openRetriever(app, trees, tree, { base: { commit }, grants: NO_GRANTS });
  const withFiles = (files) =>
    trees.withFiles(tree, new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));
  return {
    app,
    agentContext,
    calls,
    withFiles,
    async propose(patchRequest = {}) {
      const agent = await openImplementer(app, { implementer: choice, grants: GRANTS });
      return agent.propose({ ...ASSIGNMENT, expect_fix: [], retrieval_limit: 8, ...patchRequest }, agentContext);
    },
    async critique(files, submission = {}) {
      const patched = await withFiles(files);
      const diff = String(await trees.diff(tree, patched));
      const patch = { diff, patch_sha256: sha256(diff), changed_files: Object.keys(files), tree: patched };
      const judgement = { ...withoutTests("REFUSED", []), verdict: "PASS" };
      const agent = await openCritic(app, choice, { grants: GRANTS });
      return agent.critique(
        { ...ASSIGNMENT, ...patch, role: "review", judgement, repair: true, ...submission },
        agentContext,
      );
    },
    /** What a proposal changes: each file's text, or null if it is deleted. */
    async filesOf(proposal) {
      const files = {};
      for (const { path } of await trees.changes(tree, proposal.tree)) {
        files[path] = (await trees.read(proposal.tree, path))?.toString() ?? null;
      }
      return files;
    },
    async [Symbol.asyncDispose]() {
      await trees[Symbol.asyncDispose]();
      await app[Symbol.asyncDispose]();
    },
  };
}
