import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Action } from "../../src/core/review.js";
import { needsSettling } from "../../src/core/status.js";
import { post } from "../api/client.js";
import { refreshRun, useOffers } from "../api/queries.js";
import type { Attempt, Run } from "../api/types.js";
import { Failure, Prose } from "../parts/basics.js";
import { Field, Form, Submit } from "../parts/form.js";
import { Icon } from "../parts/icon.js";

const LABELS: Record<Action, string> = {
  cancel: "Cancel run",
  pause: "Pause",
  reject: "Reject",
  "request-changes": "Ask for changes",
  undo: "Undo",
  resume: "Resume",
  approve: "Approve",
  apply: "Apply",
};

/** These take a note first. */
const QUESTIONS: Partial<Record<Action, string>> = {
  reject: "Why? (optional)",
  "request-changes": "What should change?",
};

/** The buttons, in the order of `LABELS`, without one that another makes needless. */
function buttonsFor(offered: Action[], { state }: Run): Action[] {
  const isNeedless = (action: Action) =>
    (action === "cancel" && (offered.includes("reject") || state === "READY_FOR_HUMAN_REVIEW")) ||
    (action === "pause" && state === "PAUSED_QUOTA");
  return (Object.keys(LABELS) as Action[]).filter((action) => offered.includes(action) && !isNeedless(action));
}

function situationOf({ state, approved_at, repository }: Run): string {
  if (state === "APPLIED") return `The patch is in ${repository}, uncommitted.`;
  if (state === "UNDONE") return "The patch was taken out again.";
  return state === "READY_FOR_HUMAN_REVIEW" && approved_at ? "Approved, and not yet applied." : "";
}

export function Decisions({ run, attempt }: { run: Run; attempt?: Attempt }) {
  const offers = useOffers(run.run_id).data?.actions ?? [];
  const [asking, setAsking] = useState<Action>();
  // A run that is at work moves on by itself, which must not make a pause miss.
  const seen = run.status === "running" ? {} : { patch_sha256: attempt?.patch_sha256, state: run.state };
  const decide = useMutation({
    mutationFn: ({ action, note }: { action: Action; note?: string }) =>
      post(`/runs/${run.run_id}/${action}`, { ...seen, note }),
    onSuccess: () => setAsking(undefined),
    onSettled: () => refreshRun(run.run_id),
  });
  const buttons = buttonsFor(
    offers.map(({ action }) => action),
    run,
  );
  const refusalOf = (wanted: Action) => offers.find(({ action }) => action === wanted)?.refusal;
  // Where the tests raise a doubt, the page does not suggest an answer.
  const suggested = attempt && needsSettling(attempt) ? [] : ["resume", "approve", "apply"];
  const primary = buttons.findLast((action) => suggested.includes(action) && !refusalOf(action));
  const refusal = buttons.map(refusalOf).findLast(Boolean);
  const question = asking && buttons.includes(asking) && QUESTIONS[asking];
  const aside = refusal ? `${refusal.message} ${refusal.hint}` : situationOf(run);

  if (asking && question) {
    return (
      <Form className="decisions asking" onSubmit={(field) => decide.mutate({ action: asking, note: field("note") })}>
        <Field label={question}>
          <textarea name="note" rows={3} required={asking !== "reject"} ref={focus} />
        </Field>
        <Failure error={decide.error} />
        <button type="button" className="button" onClick={() => setAsking(undefined)}>
          Back
        </button>
        <Submit isBusy={decide.isPending}>{LABELS[asking]}</Submit>
      </Form>
    );
  }
  if (buttons.length === 0 && !decide.error) return null;
  return (
    <footer className="decisions">
      <Failure error={decide.error} />
      <span>
        <Prose text={aside} />
      </span>
      {buttons.map((action) => (
        <button
          key={action}
          type="button"
          className={action === primary ? "button primary" : "button"}
          disabled={decide.isPending || Boolean(refusalOf(action))}
          onClick={() => (QUESTIONS[action] ? setAsking(action) : decide.mutate({ action }))}
        >
          {decide.isPending && decide.variables.action === action && <Icon name="busy" />}
          {action === "approve" && run.state === "AWAITING_APPROVAL" ? "Approve and run" : LABELS[action]}
        </button>
      ))}
    </footer>
  );
}

function focus(element: HTMLElement | null): void {
  element?.focus();
}
