// The checkpoints of older shell-script workflows: a JSON object, or KEY=value lines.
import { z } from "zod";
import { parseJson } from "./documents.js";
import { UserError } from "./errors.js";
import { FAILURE_CLASSES, type FailureClass, type Role, type Run, type State } from "./run.js";
import { redact } from "./secrets.js";
import { decode } from "./text.js";

const HINT = "A checkpoint is a JSON object or KEY=value lines, with at least `state`. docs/jobs.md lists its keys.";

/** In the order of a run. */
const PHASES = [
  "CREATED",
  "PLAN_VALIDATION",
  "BASELINE_VALIDATION",
  "IMPLEMENTATION",
  "SCOPE_VALIDATION",
  "FAST_TESTS",
  "AUDIT",
  "REVIEW",
  "CORRECTION",
  "FINAL_TESTS",
] as const;
const STOPS = ["READY_FOR_HUMAN_REVIEW", "PAUSED_QUOTA", "PAUSED_HUMAN_DECISION", "FAILED", "CANCELLED"] as const;
const RENAMED: Record<string, string> = { AGY_AUDIT: "AUDIT", CLAUDE_REVIEW: "REVIEW" };
const OWNERS = new Map<string, Role>([
  ["codex", "implementer"],
  ["agy", "auditor"],
  ["claude", "reviewer"],
  ["claude_reviewer", "reviewer"],
  ...(["implementer", "auditor", "reviewer"] as const).map((role) => [role, role] as const),
]);

export interface Checkpoint {
  state: State;
  changes: Pick<Run, "resume_state" | "stop_reason" | "failure_class" | "retries" | "wake_at">;
  /** Whether its agent had already changed the checkout. */
  hasPatch: boolean;
}

function entriesOf(name: string, bytes: Uint8Array): [string, unknown][] {
  const text = decode(bytes);
  if (/^\s*[{[]/.test(text) || bytes.includes(0)) {
    const document = { schema: z.record(z.string(), z.unknown()), code: "bad-checkpoint", hint: HINT };
    return Object.entries(parseJson(document, name, bytes));
  }
  return text.split(/\r\n?|\n/).flatMap((line, index): [string, string][] => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, key, ...values] = /^\s*(?:export\s+)?(\w+)\s*=\s*(?:"(.*)"|'(.*)'|(.*?))\s*(?:\s#.*)?$/.exec(line) ?? [];
    if (key) return [[key, values.find((value) => value !== undefined) ?? ""]];
    throw new UserError("bad-checkpoint", `${name}, line ${index + 1}: this is not KEY=value.`, HINT);
  });
}

/** Seconds since 1970, or ISO 8601. A time with no zone is UTC. */
function timeOf(text: string): string | undefined {
  const [, day, time, zone = "Z"] = /^(\d{4}-\d\d-\d\d)[T ]([\d:.]+) ?(Z|[+-][\d:]+)?$/i.exec(text) ?? [];
  const date = new Date(/^\d{1,11}(\.\d+)?$/.test(text) ? Number(text) * 1000 : `${day}T${time}${zone}`);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

function oneOf<T extends string>(known: readonly T[]): (text: string) => T | undefined {
  return (text) => known.find((each) => each === (RENAMED[text.toUpperCase()] ?? text.toUpperCase()));
}

/** A checkpoint carries no evidence, so one that was working or had passed comes in paused, before its gates. */
export function parseCheckpoint(name: string, bytes: Uint8Array): Checkpoint {
  const values = new Map(entriesOf(name, bytes).map(([key, value]) => [key.toLowerCase(), String(value ?? "").trim()]));
  const read = <T>(key: string, expected: string, parse: (text: string) => T | undefined): T | undefined => {
    const text = values.get(key);
    const value = text ? parse(text) : undefined;
    if (!text || value !== undefined) return value;
    throw new UserError("bad-checkpoint", `${name}: ${key} is "${redact(text)}", which is not ${expected}.`, HINT);
  };
  const stateAt = (key: string) => read(key, "a state", oneOf([...PHASES, ...STOPS]));
  const given = stateAt("state") ?? stateAt("workflow_state");
  if (!given) throw new UserError("bad-checkpoint", `${name} has no state.`, HINT);
  const named = [given, stateAt("resume_state"), stateAt("failure_state")];
  const phase =
    given === "READY_FOR_HUMAN_REVIEW"
      ? "FINAL_TESTS"
      : PHASES.find((each) => each === named.find((state) => state && oneOf(PHASES)(state)));
  const state =
    given === "PAUSED_QUOTA" || given === "FAILED" || given === "CANCELLED" ? given : "PAUSED_HUMAN_DECISION";
  const owner = read("retry_owner", "codex, agy or claude", (text) => OWNERS.get(text.toLowerCase())) ?? "implementer";
  const count = read("retry_count", "a whole number", (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined));
  const wake_at = read("next_attempt_at", "a time such as 2026-01-31T09:00:00Z", timeOf);
  const usualClass: Partial<Record<State, FailureClass>> = {
    FAILED: "INTERNAL_ORCHESTRATOR_ERROR",
    PAUSED_QUOTA: "RETRYABLE_QUOTA",
  };
  return {
    state,
    hasPatch: phase !== undefined && PHASES.indexOf(phase) > PHASES.indexOf("IMPLEMENTATION"),
    changes: {
      resume_state: state.startsWith("PAUSED") ? (phase ?? "PLAN_VALIDATION") : undefined,
      stop_reason: redact(values.get("stop_reason") || `Imported from a checkpoint in ${given}.`),
      failure_class: oneOf(FAILURE_CLASSES)(values.get("error_class") ?? "") ?? usualClass[state],
      retries: count ? { [owner]: count } : undefined,
      wake_at: state === "PAUSED_QUOTA" ? wake_at : undefined,
    },
  };
}
