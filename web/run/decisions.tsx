import type { Action } from "../../src/core/review.js";
import { needsSettling } from "../../src/core/status.js";
import { plural } from "../../src/core/text.js";
import { post } from "../api/client.js";
import { refreshRun, useAction, useOffers, usePresence } from "../api/queries.js";
import type { Attempt, Run } from "../api/types.js";
import { correctionOf, draftName, useDraft } from "../diff/draft.js";
import { Failure, Prose } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { Form, Submit, TextArea } from "../parts/form.js";
import { keep, useKept } from "../tab-state.js";

const LABELS: Record<Action, string> = {
  approve: "Approve",
  resume: "Resume",
  "request-changes": "Ask for changes",
  reject: "Reject",
  pause: "Pause",
  cancel: "Cancel run",
  apply: "Apply",
  undo: "Undo",
};

/** These take a note first. */
const QUESTIONS: Partial<Record<Action, string>> = {
  reject: "Why? (optional)",
  "request-changes": "What should change?",
};

/** They stand apart from the rest, so that neither ever takes the place of a button that was just pressed. */
const changesCheckout = (action: Action) => action === "apply" || action === "undo";

/** The buttons, in the order of `LABELS`, without one that another makes needless. */
function buttonsFor(offered: Action[], { state }: Run, isInCheckout: boolean): Action[] {
  const isNeedless = (action: Action) =>
    (action === "cancel" && offered.includes("reject")) ||
    (action === "pause" && state === "PAUSED_QUOTA") ||
    (action === "apply" && isInCheckout);
  return (Object.keys(LABELS) as Action[]).filter((action) => offered.includes(action) && !isNeedless(action));
}

const formOf = ({ run_id }: Run) => `decision.${run_id}`;

/** A request for changes takes the comments on lines with it. */
export function useDecision(run: Run, attempt?: Attempt) {
  const { comments, removeComments } = useDraft(attempt ? draftName(attempt) : "");
  // A run that is at work moves on by itself, which must not make a pause miss.
  const seen = run.status === "running" ? {} : { patch_sha256: attempt?.patch_sha256, state: run.state };
  return useAction({
    async mutationFn({ action, note }: { action: Action; note?: string }) {
      const isCorrection = action === "request-changes";
      await post(`/runs/${run.run_id}/${action}`, {
        ...seen,
        note: isCorrection ? correctionOf(note, comments) : note,
      });
      if (isCorrection) removeComments(comments);
      if (note) keep(`${formOf(run)}.note`, undefined);
      keep(`${formOf(run)}.asking`, undefined);
    },
    onSettled: () => refreshRun(run.run_id),
  });
}

export function Decisions({ run, attempt }: { run: Run; attempt?: Attempt }) {
  const offers = useOffers(run.run_id).data?.actions ?? [];
  const [asking, setAsking] = useKept<Action | undefined>(`${formOf(run)}.asking`, undefined);
  const { comments, dropped } = useDraft(attempt ? draftName(attempt) : "");
  const decision = useDecision(run, attempt);
  const presence = usePresence(run, attempt);
  const offered = offers.map(({ action }) => action);
  const buttons = buttonsFor(offered, run, presence === "committed" || presence === "uncommitted");
  const refusalOf = (wanted: Action) => offers.find(({ action }) => action === wanted)?.refusal;
  // Where the tests raise a doubt, the page does not suggest an answer.
  const suggested = attempt && needsSettling(attempt) ? [] : ["resume", "approve", "apply"];
  const primary = buttons.find((action) => suggested.includes(action) && !refusalOf(action));
  const refusal = buttons.map(refusalOf).findLast(Boolean);

  if (asking && buttons.includes(asking)) {
    const sent = asking === "reject" ? 0 : comments.length;
    return (
      <Form
        name={formOf(run)}
        className="decisions"
        onSubmit={(field) => decision.start({ action: asking, note: field("note") })}
      >
        <TextArea
          name="note"
          label={QUESTIONS[asking]}
          help={sent > 0 ? `${plural(sent, "comment")} on lines will go with it.` : undefined}
          rows={3}
          required={asking !== "reject" && sent === 0}
          autoFocus
        />
        <Failure error={decision.error} />
        <Submit isBusy={decision.isPending}>{LABELS[asking]}</Submit>
        <Button onClick={() => setAsking(undefined)}>Back</Button>
      </Form>
    );
  }
  if (buttons.length === 0 && !decision.error) return null;
  const button = (action: Action) => (
    <Button
      key={action}
      className={action === primary ? "button primary" : "button"}
      isBusy={decision.isPending && decision.variables.action === action}
      isOff={decision.isPending || Boolean(refusalOf(action)) || (action === "apply" && dropped.length > 0)}
      onClick={() => (QUESTIONS[action] ? setAsking(action) : decision.start({ action }))}
    >
      {action === "approve" && run.state === "AWAITING_APPROVAL" ? "Approve and run" : LABELS[action]}
    </Button>
  );
  const wasApproved = run.status === "running" ? (attempt?.accepted_at ?? attempt?.approved_at) : run.approved_at;
  // It keeps the place, and the focus, of the button that was pressed.
  const approved = (
    <Button key="approve" isOff>
      Approved
    </Button>
  );
  const first = wasApproved && !buttons.includes("approve") && !buttons.includes("undo") ? [approved] : [];
  return (
    <footer className="decisions">
      <Failure error={decision.error} />
      <div className="buttons">{[...first, ...buttons.filter((action) => !changesCheckout(action)).map(button)]}</div>
      <span>{refusal && <Prose text={`${refusal.message} ${refusal.hint}`} />}</span>
      <div className="buttons last">{buttons.filter(changesCheckout).map(button)}</div>
    </footer>
  );
}
