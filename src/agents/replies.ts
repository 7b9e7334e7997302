// From what an agent wrote to a validated value.

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type FailureClass, StepFailure } from "../core/run.js";
import { clip, firstLine, jsonOf } from "../core/text.js";

function parsed(text: string): object | undefined {
  return text.trimStart().startsWith("{") ? (jsonOf(text) as object | undefined) : undefined;
}

/** Just past the brace that closes the one at `start`, or the end of a text that is cut off. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  let isInString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += Number(character === "\\");
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
  }
  return text.length;
}

/** The outermost parts of a text that start as JSON objects do, in order. Undefined for one that is not valid. */
function objectsIn(text: string): (object | undefined)[] {
  const objects: (object | undefined)[] = [];
  const opening = /\{\s*"/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    opening.lastIndex = endOfObject(text, match.index);
    objects.push(parsed(text.slice(match.index, opening.lastIndex)));
  }
  return objects;
}

/** The whole text as a JSON object, or else a fenced block, or else the first object in it. */
export function firstObjectIn(text: string): object | undefined {
  const fenced = [...text.matchAll(/```(?:json)?\s*(.*?)```/gis)].map(([, block = ""]) => parsed(block));
  return parsed(text) ?? fenced.find(Boolean) ?? objectsIn(text).find(Boolean);
}

export function endsInObject(text: string): boolean {
  return text.trimEnd().endsWith("}") && objectsIn(text).at(-1) !== undefined;
}

/** The answer is the last object. Another answer before it is a fault: either may be quoted from the patch. */
export function readReply<T>(schema: z.ZodType<T>, text: string): { value: T } | { fault: string } {
  const objects = objectsIn(text.replace(/^\s*<think>.*?<\/think>/s, ""));
  if (objects.length === 0) return { fault: "it is not a JSON object" };
  if (!objects.at(-1)) return { fault: "its JSON is cut off or invalid" };
  const last = schema.safeParse(objects.at(-1));
  if (!last.success) return { fault: z.prettifyError(last.error).replace(/\s+/g, " ").replaceAll("✖ ", "") };
  const isRival = ({ success, data }: z.ZodSafeParseResult<T>) => success && !isDeepStrictEqual(data, last.data);
  const hasRival = objects.some((object) => isRival(schema.safeParse(object)));
  return hasRival ? { fault: "it holds more than one answer" } : { value: last.data };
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
