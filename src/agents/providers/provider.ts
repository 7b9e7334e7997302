import { z } from "zod";
import { jsonOf, lastLines } from "../../core/text.js";
import type { Exit } from "../../sandbox/sandbox.js";
import type { Charge, Critique, PatchRequest, Submission } from "../agent.js";
import type { Complaint } from "../failures.js";

/** All that an agent is given of the user's account and settings. */
export interface Login {
  /** Where the credential was found, for people. Undefined if there is none. */
  source?: string;
  env: Record<string, string>;
  /** By their paths in the throwaway home. */
  files?: Record<string, string>;
}

/** What an agent is asked. */
export interface Turn {
  work: PatchRequest | Submission;
  /** The work in words, with the rules and the form of the answer. */
  prompt: string;
  /** What was wrong with the last reply, which `prompt` also says. */
  complaint?: string;
  /** The JSON schema of a critic's answer. Undefined for the implementer. */
  schema?: object;
  /** Runs the project's tests in the copy, which `prompt` also says. */
  testCommand?: string;
}

/** What one start of an agent may use. */
export interface Terms {
  /** Undefined if nothing bounds it. */
  budgetUsd?: number;
  /** How often the program itself may repeat a request. */
  retries: number;
  /** Whether its home holds an earlier conversation to go on with. */
  resumes: boolean;
}

export interface Start {
  /** After the provider's `argv`. */
  args?: string[];
  env?: Record<string, string>;
  /** By their paths in the throwaway home. */
  files?: Record<string, string>;
  input?: string | NodeJS.ReadableStream;
  onStdout?: (chunk: Buffer) => void;
  macServices?: string[];
  /** Ends the agent. */
  signal?: AbortSignal;
}

export interface Finish extends Exit {
  stdout: string;
}

/** The sandbox, as a provider sees it. */
export interface AgentSandbox {
  login: Login;
  /** Throws a `StepFailure` if the agent passes a limit, such as on time or output. */
  run(start: Start): Promise<Finish>;
  /** A file that the agent left in its home. */
  read(path: string): Promise<string | undefined>;
}

export interface Answer extends Partial<Charge> {
  /** The agent's last message. */
  text: string;
  complaint?: Complaint;
}

/** A provider knows one program's flags and output. The sandbox, the copy and the retries are not its concern. */
export interface Provider {
  name: string;
  /** The program, and the arguments that it always gets. */
  argv: string[];
  /** Whether it stops at a budget and reports what it spent. */
  isMetered: boolean;
  /** Whether the tests run the real program. */
  isVerified: boolean;
  /** Files and folders through which a repository could make it run hooks or MCP servers. Its copy lacks them. */
  hidden: string[];
  loginHint: string;
  login(user: NodeJS.ProcessEnv): Promise<Login>;
  /** The hosts that it needs with this login, besides any server that its variables name. Undefined if they are not known. */
  hosts?(login: Login): string[] | undefined;
  /** Whether it is the user's own command, which may need more than the program that it starts. */
  isCustom?: boolean;
  /** Where in its home it records a conversation, and what of that must not carry over. Left out if it cannot resume one. */
  session?: { folder: string; without?: RegExp };
  /** The files and folders that its program needs, if they are there, by their paths from the program's folder. */
  companions?: string[];
  converse(turn: Turn & Terms, sandbox: AgentSandbox): Promise<Answer>;
  /** For a protocol whose answers are not a summary in prose and a `Critique`. */
  forms?: { summary: z.ZodType<string>; audit: z.ZodType<Critique>; review: z.ZodType<Critique> };
}

/** The lines of JSON output that have this shape. */
export function eventsIn<T>(stdout: string, schema: z.ZodType<T>): T[] {
  return stdout.split("\n").flatMap((line) => (line.startsWith("{") && schema.safeParse(jsonOf(line)).data) || []);
}

export const tokenCounts = z.object({ input_tokens: z.number().optional(), output_tokens: z.number().optional() });

/** For an agent that ended without its closing event. Events are left out, since they hold the model's words. */
export function crashOf({ code, output }: Exit): Complaint {
  const said = output.split("\n").filter((line) => line.trim() !== "" && !/^(\{|\s+at )/.test(line));
  return { message: `it exited with ${code} and no answer. ${lastLines(said.join("\n"), 3)}` };
}
