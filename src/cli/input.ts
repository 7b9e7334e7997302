import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { hasCode, messageOf, UserError } from "../core/errors.js";
import { decode } from "../core/text.js";
import { interruption } from "./session.js";

/** More than any limit on an input, so that an endless one is cut off and then refused for its size. */
const MAX_INPUT_BYTES = 32 * 1024 * 1024;

/** A file, or stdin for `-`. */
export async function readInput(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(
      interruption.signal,
      path === "-" ? process.stdin : createReadStream(path),
    )) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_INPUT_BYTES) break;
    }
  } catch (error) {
    interruption.signal.throwIfAborted();
    const cause = hasCode(error, "ENOENT") ? "there is no such file" : messageOf(error);
    throw new UserError(
      "unreadable-file",
      `${path} cannot be read: ${cause}.`,
      "A relative path starts from the folder that you are in.",
    );
  }
  return Buffer.concat(chunks);
}

/** A task or a query: the text itself, or stdin for `-`. */
export async function readText(argument: string): Promise<string> {
  return argument === "-" ? decode(await readInput("-")) : argument;
}
