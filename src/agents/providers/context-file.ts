// The context-file protocol: any command reads its work from one JSON file and writes its answer to another.
import { z } from "zod";
import { redact } from "../../core/secrets.js";
import { lastLines } from "../../core/text.js";
import { INSIDE } from "../../sandbox/sandbox.js";
import { critiqueSchema } from "../critique.js";
import { criticRules, IMPLEMENTER_RULES, paragraphs, section, withinLimit } from "../prompts.js";
import { firstObjectIn } from "../replies.js";
import type { Provider, Turn } from "./provider.js";

const RECENT_EVENTS = 30;
const COMPACTED_EVENTS = 5;
const [CONTEXT_FILE, OUTPUT_FILE] = ["context.json", "output.json"];

const CONTRACTS = {
  implement: 'Edit the files in place, then give one JSON object: {"summary": string, "changed_paths": [strings]}',
  audit: 'One JSON object: {"passed": boolean, "summary": string, "findings": [strings]}',
  review:
    'One JSON object: {"decision": "APPROVE" | "REQUEST_CHANGES" | "HUMAN_DECISION", "summary": string, "findings": [strings]}',
};

const findings = z.array(z.string()).default([]);

export const contextFileForms: Provider["forms"] = {
  // `changed_paths` is not read: the copy says what changed.
  summary: z.object({ summary: z.string() }).transform(({ summary }) => summary),
  audit: z.strictObject({ passed: z.boolean(), summary: z.string(), findings }).transform(({ passed, ...rest }) => ({
    ...rest,
    decision: passed ? ("APPROVE" as const) : ("REQUEST_CHANGES" as const),
  })),
  review: critiqueSchema.extend({ findings }),
};

function contextOf({ work, complaint, testCommand }: Turn): string {
  const { run, task, allowed_paths, invariants = [], note } = work;
  const isCritic = "role" in work;
  const patch = isCritic ? work : work.previous;
  const forRole = isCritic
    ? { findings: work.findings ?? [], verdict: work.judgement }
    : {
        findings: work.previous?.objections ?? [],
        expect_fix: work.expect_fix,
        test_command: testCommand,
        test_output: work.previous?.test_output || work.baseline_failures,
      };
  const withEvents = (count: number) => {
    const context = {
      run_id: run?.run_id,
      state: run?.state,
      objective: task,
      allowed_paths,
      scientific_invariants: invariants,
      gates: run?.gates ?? {},
      changed_files: patch?.changed_files ?? [],
      diff_sha256: patch?.patch_sha256 ?? null,
      diff: patch?.diff ?? "",
      note,
      ...forRole,
      events: run?.events.slice(-count) ?? [],
      context_compacted: count < RECENT_EVENTS || undefined,
    };
    const file = {
      task: paragraphs(isCritic ? criticRules(work.role) : IMPLEMENTER_RULES, section("Task", task), complaint),
      output_contract: CONTRACTS[isCritic ? work.role : "implement"],
      context,
    };
    return JSON.stringify(file, (_, value) => (typeof value === "string" ? redact(value) : value));
  };
  return withinLimit(work, withEvents(RECENT_EVENTS), withEvents(COMPACTED_EVENTS));
}

/** A bridged command gets the context on stdin and answers on stdout, as it does under `repopilot bridge`. */
export function converseByFiles(isBridged: boolean): Provider["converse"] {
  return async (turn, sandbox) => {
    const context = contextOf(turn);
    const { code, output, stdout } = await sandbox.run({
      env: {
        DEV_AUTOPILOT_CONTEXT_FILE: `${INSIDE.home}/${CONTEXT_FILE}`,
        DEV_AUTOPILOT_OUTPUT_FILE: `${INSIDE.home}/${OUTPUT_FILE}`,
        DEV_AUTOPILOT_REPOSITORY: INSIDE.source,
      },
      files: { [CONTEXT_FILE]: context },
      input: isBridged ? context : undefined,
    });
    if (code !== 0) return { text: "", complaint: { message: `it exited with ${code}. ${lastLines(output, 3)}` } };
    if (!isBridged) return { text: (await sandbox.read(OUTPUT_FILE)) ?? "" };
    // A critic's whole output is kept, so that an answer which it merely quotes cannot pass for its own.
    return { text: turn.schema ? stdout : JSON.stringify(firstObjectIn(stdout) ?? null) };
  };
}
