import { type AgentContext, type Charged, ChargedFailure, OutOfMoney, type Receipt } from "../agents/agent.js";
import { withoutSecrets } from "../core/secrets.js";
import { now } from "../store/schema.js";
import { projectTestsOf, runAffectedTests } from "./draft-tests.js";
import { spentSoFar } from "./spending.js";
import type { StepContext } from "./step.js";

const dollars = (amount: number) => `$${amount.toFixed(4)}`;

async function dollarsLeft({ run, workspace }: StepContext): Promise<number | undefined> {
  const { unmetered, max_cost_usd } = run.spec.grants;
  return unmetered ? undefined : Math.max(0, max_cost_usd - (await spentSoFar(workspace.store, run)).cost_usd);
}

function recordedCalls(context: StepContext, scope: string): AgentContext["call"] {
  const { run, workspace, fence } = context;
  const { calls, blobs } = workspace.store;
  const store = (value: unknown) =>
    blobs.put(
      Buffer.from(JSON.stringify(value, (_, each) => (typeof each === "string" ? withoutSecrets(each) : each))),
    );
  return async <T>(name: string, reserveUsd: number, perform: (unfinished?: unknown) => Promise<Charged<T>>) => {
    const tries = (await calls.list(run.id)).filter(({ key }) => key.startsWith(`${scope}/${name}#`));
    const recorded = tries.find(({ reply_sha256 }) => reply_sha256)?.reply_sha256;
    if (recorded) return blobs.getJson<T>(recorded);

    const left = await dollarsLeft(context);
    if (left !== undefined && reserveUsd > left)
      throw new OutOfMoney(`The next call may cost ${dollars(reserveUsd)}, and ${dollars(left)} is left.`);
    const earlier = tries.findLast(({ unfinished_sha256 }) => unfinished_sha256)?.unfinished_sha256;
    const resumed = earlier && (await blobs.getJson(earlier));
    workspace.signal.throwIfAborted();
    const call = { key: `${scope}/${name}#${tries.length + 1}`, started_at: now(), cost_usd: reserveUsd };
    await calls.save(run.id, call, fence);
    const end = async ({ unfinished, ...receipt }: Receipt, reply_sha256?: string) => {
      const unfinished_sha256 = unfinished === undefined ? undefined : await store(unfinished);
      await calls.save(run.id, { ...call, ...receipt, ended_at: now(), reply_sha256, unfinished_sha256 }, fence);
    };
    const { reply, ...receipt } = await perform(resumed).catch(async (error) => {
      if (error instanceof ChargedFailure) await end(error.charge);
      throw error;
    });
    await end(receipt, await store(reply));
    return reply;
  };
}

/** `work` names what the agent is asked for, and is the same when a step is run again. */
export async function agentContextFor(context: StepContext, work: string): Promise<AgentContext> {
  const { run, workspace } = context;
  const { trees, base, progress, signal } = workspace;
  const { grants } = run.spec;
  return {
    trees,
    tree: base,
    retriever: await workspace.retriever(),
    call: recordedCalls(context, `${work}.${run.fresh_asks ?? 0}`),
    left: async () => ({
      usd: await dollarsLeft(context),
      seconds: grants.max_seconds && Math.max(0, grants.max_seconds - context.secondsUsed()),
    }),
    runTests: grants.run ? (tree) => runAffectedTests(workspace, tree) : undefined,
    projectTests: grants.run ? () => projectTestsOf(workspace) : undefined,
    progress,
    signal,
  };
}
