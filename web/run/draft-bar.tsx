import { useState } from "react";
import { useLocation } from "wouter";
import { plural } from "../../src/core/text.js";
import { post } from "../api/client.js";
import { useAction, useOffers } from "../api/queries.js";
import type { Attempt, Run } from "../api/types.js";
import { correctionOf, draftName, useDraft } from "../diff/draft.js";
import { Failure, Output } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { useDecision } from "./decisions.js";

function Comments({ run, attempt }: { run: Run; attempt: Attempt }) {
  const { comments } = useDraft(draftName(attempt));
  const offer = useOffers(run.run_id).data?.actions.find(({ action }) => action === "request-changes");
  const [text, setText] = useState<string>();
  const decision = useDecision(run, attempt);
  if (comments.length === 0) return null;
  return (
    <div>
      <span>{plural(comments.length, "comment")}</span>
      <Button onClick={() => setText(text === undefined ? correctionOf("", comments) : undefined)}>
        {text === undefined ? "Show as text" : "Hide the text"}
      </Button>
      {offer && !offer.refusal && attempt.number === run.attempts.length && (
        <Button
          className="button primary"
          isBusy={decision.isPending}
          onClick={() => decision.start({ action: "request-changes" })}
        >
          Send back to the agent
        </Button>
      )}
      {text !== undefined && <Output text={text || "No comment has a text yet."} />}
      <Failure error={decision.error} />
    </div>
  );
}

function DroppedHunks({ attempt }: { attempt: Attempt }) {
  const { dropped, clearDropped } = useDraft(draftName(attempt));
  const [, go] = useLocation();
  const prove = useAction({
    mutationFn: () => post<Run>(`/runs/${attempt.run_id}/drop-hunks`, { attempt: attempt.number, drop: dropped }),
    onSuccess({ run_id }) {
      clearDropped();
      go(`/runs/${run_id}`);
    },
  });
  if (dropped.length === 0) return null;
  return (
    <div>
      <span>{plural(dropped.length, "hunk")} marked to drop. The verdict on this page is for the whole patch.</span>
      <Button onClick={clearDropped}>Keep all</Button>
      <Button className="button primary" isBusy={prove.isPending} onClick={() => prove.start()}>
        Prove the rest
      </Button>
      <Failure error={prove.error} />
    </div>
  );
}

/** Stays in sight while there are comments or dropped hunks that have not been sent. */
export function DraftBar({ run, attempt }: { run: Run; attempt: Attempt }) {
  return (
    <section className="card draft-bar" aria-label="Your review">
      <Comments run={run} attempt={attempt} />
      <DroppedHunks attempt={attempt} />
    </section>
  );
}
