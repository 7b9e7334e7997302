import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { post } from "../api/client.js";
import { useGrants } from "../api/queries.js";
import type { Repository, Run } from "../api/types.js";
import { dollars } from "../format.js";
import { Choice, Failure, Heading } from "../parts/basics.js";
import { Field, Form, type ReadField, Submit } from "../parts/form.js";
import { InRepository } from "../parts/repository-picker.js";

const KINDS = [
  ["runs", "Do a task"],
  ["verify", "Verify a patch"],
] as const;

function bodyOf(field: ReadField): object {
  const list = (name: string) =>
    field(name)
      ?.split(",")
      .map((each) => each.trim())
      .filter(Boolean);
  const attempts = field("max_attempts");
  return {
    task: field("task"),
    agent: field("agent")?.trim(),
    max_attempts: attempts && Number(attempts),
    include_uncommitted: field("include_uncommitted") && true,
    patch: field("patch"),
    revision: field("revision")?.trim(),
    allow_write: list("allow_write"),
    deep: field("deep") && true,
  };
}

function TaskFields({ hasModel }: { hasModel: boolean }) {
  return (
    <>
      <Field label="Task">
        <textarea name="task" required rows={6} placeholder="Say what should change, or paste an issue." />
      </Field>
      {hasModel && (
        <div className="inline">
          <Field label="Agent">
            <input name="agent" placeholder="model" spellCheck={false} />
          </Field>
          <Field label="Attempts">
            <input name="max_attempts" type="number" min={1} max={20} defaultValue={3} />
          </Field>
        </div>
      )}
    </>
  );
}

function PatchFields() {
  return (
    <>
      <Field label="Patch" help="Against HEAD.">
        <textarea name="patch" className="code" rows={9} placeholder="diff --git a/… b/…" spellCheck={false} />
      </Field>
      <Field label="Or a commit or range" help="With neither, the uncommitted changes are judged.">
        <input name="revision" placeholder="main..feature" spellCheck={false} />
      </Field>
    </>
  );
}

function RunForm({ repository, picker }: { repository: Repository; picker: ReactNode }) {
  const grants = useGrants().data;
  const [kind, setKind] = useState<"runs" | "verify">("runs");
  const [, go] = useLocation();
  const start = useMutation({
    mutationFn: (body: object) => post<Run>(`/repositories/${repository.id}/${kind}`, body),
    onSuccess: ({ run_id }) => go(`/runs/${run_id}`),
  });
  if (!grants) return null;
  const isPlan = kind === "runs" && !grants.live_provider;
  const terms = [
    grants.run
      ? "Patches may run in the sandbox without asking."
      : "Each patch waits for your approval before it runs.",
    kind === "runs" && grants.max_cost_usd > 0 && `It may spend up to ${dollars(grants.max_cost_usd)}.`,
  ];
  return (
    <Form className="card stack" onSubmit={(field) => start.mutate(bodyOf(field))}>
      <Choice label="Kind of run" value={kind} options={KINDS} onChange={setKind} />
      {picker}
      {kind === "runs" ? <TaskFields hasModel={grants.live_provider} /> : <PatchFields />}
      {!isPlan && (
        <>
          <Field label="The patch may change" help="Files, folders and globs, with commas between them.">
            <input name="allow_write" placeholder={grants.write.join(", ") || "Anything"} spellCheck={false} />
          </Field>
          <label className="check">
            <input name="deep" type="checkbox" /> Mark the changed lines that no test proves
          </label>
          {kind === "runs" && !repository.url && (
            <label className="check">
              <input name="include_uncommitted" type="checkbox" /> Make uncommitted changes part of the base
            </label>
          )}
        </>
      )}
      <Failure error={start.error} />
      <footer className="closing">
        <small>
          {isPlan
            ? "The server was started without --allow-live-provider, so a task gets a plan and no patch."
            : terms.filter(Boolean).join(" ")}
        </small>
        <Submit isBusy={start.isPending}>{isPlan ? "Plan" : "Start"}</Submit>
      </footer>
    </Form>
  );
}

export function NewRun() {
  return (
    <div className="page narrow">
      <Heading title="New run">
        <Link href="/repositories" className="link">
          Another repository
        </Link>
      </Heading>
      <InRepository>{(repository, picker) => <RunForm repository={repository} picker={picker} />}</InRepository>
    </div>
  );
}
