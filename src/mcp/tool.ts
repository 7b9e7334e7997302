// What every tool shares: its declaration, its progress, and the form of its errors.
import type { CallToolResult, McpServer, ServerContext, ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { ToolHost } from "../app/server/agent-tools.js";
import { messageOf, type Notice, UserError } from "../core/errors.js";
import { redact } from "../core/secrets.js";

export interface McpHost extends ToolHost {
  /** Leaves out the tools that write to GitHub. */
  readOnly?: boolean;
  /** Lets a server that is closing wait for its calls to clean up. */
  onCall?(work: Promise<unknown>): void;
}

export type Tool = (server: McpServer, host: McpHost) => void;

/** No tool changes or removes anything that exists. */
export const EFFECTS = {
  readsGitHub: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  readsCheckout: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  runsCode: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  actsOutside: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
} satisfies Record<string, ToolAnnotations>;

/** For a tool that never cuts its text. Without it, Claude Code would show its model only the start of a long reply. */
export const WHOLE_TEXT = { "anthropic/maxResultSizeChars": 250_000 };

interface Definition<Input extends z.ZodRawShape, Output extends z.ZodObject> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  _meta?: Record<string, unknown>;
  input: Input;
  output: Output;
  call(host: McpHost, input: z.output<z.ZodObject<Input>>): Promise<z.input<Output>>;
}

export const Notes = z.array(z.string()).describe("What was left out, and how to get it");

/** Clients give up on a call that is silent for a minute, and a test suite can take much longer. */
const HEARTBEAT_MS = 10_000;

function reportProgress({ mcpReq }: ServerContext): Disposable & { report(message: string): void } {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  let last = "Working";
  const report = (message: string) => {
    last = message;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message: redact(message) };
    // A client that has gone aborts the call's signal; there is nothing more to do about it here.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  const timer = setInterval(() => report(last), HEARTBEAT_MS);
  return { report, [Symbol.dispose]: () => clearInterval(timer) };
}

function failure(error: unknown): CallToolResult {
  const notice: Notice =
    error instanceof UserError
      ? error.notice
      : {
          code: "internal",
          message: redact(messageOf(error)),
          hint: "This is a fault in RepoPilot. Please report it.",
        };
  return { isError: true, content: [{ type: "text", text: JSON.stringify({ error: notice }) }] };
}

export function defineTool<Input extends z.ZodRawShape, Output extends z.ZodObject>({
  name,
  input,
  output,
  call,
  ...about
}: Definition<Input, Output>): Tool {
  // Strict, so that a misspelt argument is an error and not a silently different question.
  const inputSchema = z.strictObject(input);
  const outputSchema: z.ZodObject = output;
  return (server, host) => {
    server.registerTool(name, { ...about, inputSchema, outputSchema }, async (given, context) => {
      using progress = reportProgress(context);
      const signal = AbortSignal.any([host.app.signal, context.mcpReq.signal]);
      const app = { ...host.app, signal, progress: progress.report };
      try {
        const work = call({ ...host, app }, given);
        host.onCall?.(work);
        const structuredContent = outputSchema.parse(await work);
        return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
      } catch (error) {
        return failure(error);
      }
    });
  };
}
