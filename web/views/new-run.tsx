import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { post } from "../api/client.js";
import { useAction, useGrants } from "../api/queries.js";
import type { Repository, Run } from "../api/types.js";
import { dollars } from "../format.js";
import { Choice, Failure, Heading } from "../parts/basics.js";
import { Checkbox, Form, Input, type ReadField, Submit, TextArea } from "../parts/form.js";
import { InRepository } from "../parts/repository-picker.js";
import { keep, useKept } from "../tab-state.js";

const KINDS = [
  ["runs", "Do a task"],
  ["verify", "Verify a patch"],
] as const;

function bodyOf(kind: string, field: ReadField): object {
  const list = (name: string) =>
    field(name)
      ?.split(",")
      .map((each) => each.trim())
      .filter(Boolean);
  const attempts = field("max_attempts");
  return {
    task: kind === "runs" ? (field("task") ?? "") : undefined,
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
      <TextArea name="task" required rows={6} placeholder="Say what should change, or paste an issue." />
      {hasModel && (
        <div className="inline">
          <Input name="agent" placeholder="model" />
          <Input name="max_attempts" type="number" min={1} max={20} initial="3" />
        </div>
      )}
    </>
  );
}

function PatchFields() {
  return (
    <>
      <TextArea
        name="patch"
        help="Against HEAD."
        className="code"
        rows={9}
        placeholder="diff --git a/… b/…"
        spellCheck={false}
      />
      <Input name="revision" help="With neither, the uncommitted changes are judged." placeholder="main..feature" />
    </>
  );
}

function RunForm({ repository, picker }: { repository: Repository; picker: ReactNode }) {
  const grants = useGrants().data;
  const [kind, setKind] = useKept<"runs" | "verify">("new.kind", "runs");
  const [, go] = useLocation();
  const run = useAction({
    mutationFn: (body: object) => post<Run>(`/repositories/${repository.id}/${kind}`, body),
    onSuccess({ run_id }) {
      for (const name of kind === "runs" ? ["task"] : ["patch", "revision"]) keep(`new.${name}`, undefined);
      go(`/runs/${run_id}`);
    },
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
    <Form name="new" className="card stack" onSubmit={(field) => run.start(bodyOf(kind, field))}>
      <Choice label="Kind of run" value={kind} options={KINDS} onChange={setKind} />
      {picker}
      {kind === "runs" ? <TaskFields hasModel={grants.live_provider} /> : <PatchFields />}
      {!isPlan && (
        <>
          <Input
            name="allow_write"
            help="Files, folders and globs, with commas between them."
            placeholder={grants.write.join(", ") || "Anything"}
          />
          <Checkbox name="deep" />
          {kind === "runs" && !repository.url && <Checkbox name="include_uncommitted" />}
        </>
      )}
      <Failure error={run.error} />
      <footer className="closing">
        <small>
          {isPlan
            ? "The server was started without --allow-live-provider, so a task gets a plan and no patch."
            : terms.filter(Boolean).join(" ")}
        </small>
        <Submit isBusy={run.isPending}>{isPlan ? "Plan" : "Start"}</Submit>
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
