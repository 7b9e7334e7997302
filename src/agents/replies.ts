// From what an agent wrote to a validated value.
import { z } from "zod";
import { type FailureClass, StepFailure } from "../core/run.js";
import { clip, firstLine } from "../core/text.js";

/** Finding objects in prose is quadratic at worst. */
const MAX_UNCLOSED_BRACES = 50;

function parsed(text: string): object[] {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? [value] : [];
  } catch {
    return [];
  }
}

/** Just past the brace that closes the one at `start`. */
function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += Number(character === "\\");
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

/** The outermost JSON objects in a text, in order. */
function objectsIn(text: string): object[] {
  const objects: object[] = [];
  const opening = /\{\s*["}]/g;
  let unclosed = 0;
  for (let match = opening.exec(text); match && unclosed < MAX_UNCLOSED_BRACES; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    if (end === undefined) unclosed++;
    else {
      objects.push(...parsed(text.slice(match.index, end)));
      opening.lastIndex = end;
    }
  }
  return objects;
}

/** The whole text as a JSON object, or else a fenced block, or else the first object in it. */
export function firstObjectIn(text: string): object | undefined {
  const fenced = [...text.matchAll(/```(?:json)?\s*(.*?)```/gis)].flatMap(([, block = ""]) => parsed(block));
  return parsed(text)[0] ?? fenced[0] ?? objectsIn(text)[0];
}

/** Two different answers are a fault: one of them may be quoted from the patch, to pass for the agent's own. */
export function readReply<T>(schema: z.ZodType<T>, text: string): { value: T } | { fault: string } {
  const results = objectsIn(text.replace(/^\s*<think>.*?<\/think>/s, "")).map((object) => schema.safeParse(object));
  const values = new Map(results.flatMap((each) => (each.success ? [[JSON.stringify(each.data), each.data]] : [])));
  for (const value of values.values())
    return values.size === 1 ? { value } : { fault: "it holds more than one answer" };
  const error = results.at(-1)?.error;
  return {
    fault: error ? z.prettifyError(error).replace(/\s+/g, " ").replaceAll("✖ ", "") : "it is not a JSON object",
  };
}

/** With every field required and no other allowed, as providers' strict modes want it. */
export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { override: ({ jsonSchema }) => delete jsonSchema.default });
  return rest;
}

export interface Form<T> {
  /** Of the call, and of the answer in messages. */
  name: string;
  schema: z.ZodType<T>;
  /** Whether a malformed reply is asked for once more. */
  repair: boolean;
  /** The class of a reply that stays malformed. */
  malformed: FailureClass;
}

/** `send` makes one recorded call. On the second, `complaint` tells the agent what was wrong with the first. */
export async function answerTo<T>(
  { name, schema, repair, malformed }: Form<T>,
  send: (name: string, complaint?: string) => Promise<string>,
): Promise<T> {
  const reply = await send(name);
  let read = readReply(schema, reply);
  if ("fault" in read && repair) {
    const complaint = `Your last reply could not be used: ${read.fault}\n\n${clip(reply, 2000)}\n\nReply with one JSON object alone.`;
    read = readReply(schema, await send(`${name}-repair`, complaint));
  }
  if ("value" in read) return read.value;
  const message = `The ${name} was malformed${repair ? " twice" : ""}: ${firstLine(read.fault)}.`;
  throw new StepFailure(malformed, message, "Use an agent or a model that can answer in JSON.");
}
