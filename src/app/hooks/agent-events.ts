// An agent's session begins, or the agent stops. The store and the proof load only when there is work for them.
import { deadlineIn } from "../../core/deadline.js";
import { messageOf } from "../../core/errors.js";
import { redact } from "../../core/secrets.js";
import { jsonOf } from "../../core/text.js";
import { openCheckout, resolveCommit } from "../../git/checkout.js";
import type { App, AppOptions } from "../app.js";
import { homeOf } from "../home.js";
import { HOOK_SECONDS, type HookEvent, type Reply } from "./hosts.js";
import { gaveUp, notChecked, replyTo } from "./replies.js";
import {
  fingerprintOf,
  forgetOldSessions,
  type HookSession,
  readSession,
  sessionFile,
  writeSession,
} from "./sessions.js";

/** Left for cleaning up and answering, before the host's own time-out. */
const MARGIN_SECONDS = 30;

export interface AgentEvent {
  host: string;
  /** The JSON that the host sent. */
  input: string;
  options: AppOptions;
}

function sessionOf({ host, input, options }: AgentEvent): { file: string; folder: string; home: string } {
  const sent: Record<string, unknown> = Object(jsonOf(input));
  const [id] = [sent.session_id, sent.sessionId, sent.conversation_id].filter((value) => typeof value === "string");
  const [folder = options.folder] = [sent.cwd, sent.workspace_roots]
    .flat()
    .filter((value) => typeof value === "string");
  const home = homeOf(options.env ?? process.env);
  // The agent may change folder, so its session's ID alone finds the state.
  return { file: sessionFile(home, host, id ?? folder), folder, home };
}

async function openAt({ options }: AgentEvent, folder: string, signal = options.signal): Promise<App> {
  return (await import("../app.js")).openApp({ ...options, folder, signal });
}

/** Pins the files as they are, so that neither earlier edits nor later commits change what the agent answers for. */
async function start(event: AgentEvent): Promise<Reply> {
  const { file, folder, home } = sessionOf(event);
  // Hosts send this again when a session is resumed or compacted.
  if (await readSession(file)) return {};
  await using app = await openAt(event, folder);
  const [{ openTrees }, { pinBase }] = await Promise.all([import("../runs/workspace.js"), import("../runs/specs.js")]);
  await using trees = await openTrees(app);
  const { root } = trees.checkout;
  const fingerprint = await fingerprintOf(root);
  await writeSession(file, { root, base: await pinBase(app, trees), fingerprint, rounds: 0 });
  await forgetOldSessions(home);
  return {};
}

/** For a hook that was installed after the session began. */
async function fromHead(folder: string): Promise<HookSession> {
  const checkout = await openCheckout(folder);
  return { root: checkout.root, base: { commit: await resolveCommit(checkout, "HEAD") }, fingerprint: "", rounds: 0 };
}

async function stop(event: AgentEvent): Promise<Reply> {
  const { file, folder } = sessionOf(event);
  const session = (await readSession(file)) ?? (await fromHead(folder));
  const fingerprint = await fingerprintOf(session.root);
  const settled = { ...session, fingerprint, rounds: 0, failed_run: undefined };
  if (fingerprint === session.fingerprint) {
    if (!session.failed_run) return {};
    await writeSession(file, settled);
    return gaveUp(session.failed_run);
  }
  const deadline = deadlineIn(HOOK_SECONDS.stop - MARGIN_SECONDS, event.options.signal);
  await using app = await openAt(event, session.root, deadline);
  const { attempt } = await (await import("../proofs/verify.js")).verify(app, {
    pinned: session.base,
    proof: { affected: true, fail_fast: true },
  });
  const reply = replyTo(attempt, session.rounds);
  await writeSession(
    file,
    reply.toAgent ? { ...settled, rounds: session.rounds + 1, failed_run: attempt.run_id } : settled,
  );
  return reply;
}

/** Never rejects: our own fault must neither trap the agent nor read as a pass. */
export function answerEvent(name: HookEvent, event: AgentEvent): Promise<Reply> {
  return (name === "start" ? start(event) : stop(event)).catch((error) => notChecked(redact(messageOf(error))));
}

/** Sets the project up and caches the baseline, while the agent works. */
export async function warmBaseline(event: AgentEvent): Promise<void> {
  const session = await readSession(sessionOf(event).file);
  if (!session) return;
  await using app = await openAt(event, session.root);
  await (await import("../proofs/warm.js")).warmBaseline(app, session.base);
}
