import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { ifMissing } from "../../core/errors.js";
import { isWithin } from "../../core/paths.js";
import type { SearchResult } from "../../core/plan.js";
import { redact } from "../../core/secrets.js";
import { decode } from "../../core/text.js";
import type { App } from "../app.js";

const MAX_LINES = 12;
const MAX_LINE_LENGTH = 300;

/** Adds the first lines of each result. `folder` is the checkout's root; a link out of it shows nothing. */
export function withPreviews({ folder }: App, results: readonly SearchResult[]) {
  return Promise.all(
    results.map(async (result) => {
      const file = await realpath(join(folder, result.path)).catch(ifMissing);
      const lines = file && isWithin(file, folder) ? decode(await readFile(file)).split(/\r?\n/) : [];
      const whole = redact(lines.slice(result.start_line - 1, result.end_line).join("\n"));
      const shown = whole.split("\n", MAX_LINES).map((line) => line.slice(0, MAX_LINE_LENGTH));
      return { ...result, preview: shown.join("\n") };
    }),
  );
}
