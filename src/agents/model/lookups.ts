// What the built-in agent may look at before it answers. All of it comes from one tree, never from the disk.
import { posix } from "node:path";
import { z } from "zod";
import { isWithin } from "../../core/paths.js";
import type { Excerpt } from "../../core/plan.js";
import { clip, decode } from "../../core/text.js";
import { ifRefused } from "../../git/git.js";
import { editableText } from "../../patch/edits.js";
import type { AgentContext } from "../agent.js";

const MAX_RESULT_CHARACTERS = 16_000;
const MAX_LINES_READ = 400;
const MAX_LINES_LISTED = 100;
const SEARCH_RESULTS = 5;
export const MAX_LOOKUPS_PER_TURN = 6;
/** Files that hold credentials as a rule, of shapes that redaction may not know. */
const PRIVATE = [".env", ".env.local", ".env.production", ".npmrc", ".netrc", ".pypirc"];

const lookupSchema = z.object({
  tool: z.enum(["search", "grep", "read", "list"]),
  argument: z.string(),
  start_line: z.number().default(1),
});

export type Lookup = z.infer<typeof lookupSchema>;
/** Without a bound, a weak model repeats itself here until it is cut off. More are not refused, only passed over. */
export const lookupsSchema = z.array(lookupSchema).meta({ maxItems: MAX_LOOKUPS_PER_TURN }).default([]);

export const LOOKUPS = `To see more code first, fill "lookups" with {"tool", "argument", "start_line"} objects:
- "search": the code that best matches the words in argument.
- "grep": the lines that hold argument exactly.
- "read": the file named by argument, from start_line.
- "list": the files under the folder named by argument.`;

export function showCode(excerpts: readonly Excerpt[], mayChange: (path: string) => boolean = () => true): string {
  return excerpts
    .map(
      ({ path, start_line, end_line, text }) =>
        `### ${path} (lines ${start_line}-${end_line}${mayChange(path) ? "" : ", read only"})\n${text}`,
    )
    .join("\n\n");
}

function firstOf(lines: readonly string[]): string {
  const more = lines.length > MAX_LINES_LISTED ? [`… and ${lines.length - MAX_LINES_LISTED} more`] : [];
  return [...lines.slice(0, MAX_LINES_LISTED), ...more].join("\n");
}

const pathOf = (argument: string) => posix.normalize(`/${argument.trim()}`).replace(/^\/|\/$/g, "");

type Tool = (context: AgentContext, tree: string, lookup: Lookup) => Promise<string>;

const tools: Record<Lookup["tool"], Tool> = {
  search: async ({ retriever }, _tree, { argument }) => showCode(await retriever.search(argument, SEARCH_RESULTS)),

  async grep({ trees }, tree, { argument }) {
    const pattern = argument
      .slice(0, 1000)
      .split(/[\n\0]/)
      .find((line) => line.trim());
    if (!pattern) return "";
    const skipped = PRIVATE.map((name) => `:(exclude,glob)**/${name}`);
    const found = await trees.git(["grep", "-I", "-n", "-F", "-e", pattern, tree, "--", ...skipped]).catch(ifRefused);
    const lines = found ? decode(found).trimEnd().split("\n") : [];
    return firstOf(lines.map((line) => line.replace(`${tree}:`, "").slice(0, 300)));
  },

  async read({ trees }, tree, { argument, start_line }) {
    const path = pathOf(argument);
    const bytes = await trees.read(tree, path);
    if (!bytes) return "There is no such file.";
    if (bytes.includes(0) || PRIVATE.includes(posix.basename(path))) return "That file is not shown.";
    const lines = editableText(bytes).split("\n");
    const from = Math.min(Math.max(1, Math.floor(start_line)), lines.length);
    const shown: string[] = [];
    let room = MAX_RESULT_CHARACTERS - 200;
    for (const line of lines.slice(from - 1, from - 1 + MAX_LINES_READ)) {
      room -= line.length + 1;
      if (room < 0 && shown.length > 0) break;
      shown.push(line);
    }
    return `(lines ${from}-${from + shown.length - 1} of ${lines.length})\n${shown.join("\n")}`;
  },

  list: async ({ trees }, tree, { argument }) =>
    firstOf([...(await trees.list(tree)).keys()].filter((path) => isWithin(path, pathOf(argument)))),
};

/** The result under a heading that says what was asked. */
export async function lookUp(context: AgentContext, tree: string, lookup: Lookup): Promise<string> {
  const result = await tools[lookup.tool](context, tree, lookup);
  return `### ${lookup.tool} ${lookup.argument.slice(0, 200)}\n${clip(result, MAX_RESULT_CHARACTERS) || "Nothing was found."}`;
}
