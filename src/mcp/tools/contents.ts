import { z } from "zod";
import { getFile, listDirectory } from "../../app/github/contents.js";
import { defineTool, EFFECTS, WHOLE_TEXT } from "../tool.js";
import { ordinal, pageEnd, paging, repository } from "./github-fields.js";

const ref = z.string().nullish().describe("A branch, tag or commit. Default: the default branch");
const place = { ...repository, path: z.string(), ref: z.string().nullable() };

export const contentTools = [
  defineTool({
    name: "list_directory",
    title: "List a directory on GitHub",
    description:
      "Lists one directory of a GitHub repository, directories first. Start here when you do not know a file's path. For the local checkout, search_code is quicker.",
    annotations: EFFECTS.readsGitHub,
    input: { ...repository, path: z.string().default("").describe("Empty for the root"), ref, ...paging(50, 100) },
    output: z.object({
      ...place,
      entries: z.array(
        z.object({
          name: z.string(),
          path: z.string(),
          type: z.string().describe("dir, file, symlink or submodule"),
          size: z.int(),
        }),
      ),
      returned_entries: z.int(),
      total_entries: z.int(),
      truncated: z.boolean(),
      ...pageEnd,
    }),
    call: ({ app }, input) => listDirectory(app, input),
  }),
  defineTool({
    name: "get_file",
    title: "Read a file on GitHub",
    description:
      "Reads a UTF-8 text file whose path you know from a GitHub repository: all of it, or a range of lines. It never cuts text short: more than 100,000 bytes is refused, so read a larger file in ranges. Directories and binary files are refused.",
    annotations: EFFECTS.readsGitHub,
    _meta: WHOLE_TEXT,
    input: {
      ...repository,
      path: z.string().min(1),
      ref,
      start_line: ordinal.nullish().describe("Lines count from 1"),
      end_line: ordinal.nullish().describe("Included. Default: the last line"),
    },
    output: z.object({
      ...place,
      size_bytes: z.int().describe("Of the whole file"),
      encoding: z.string(),
      start_line: z.int(),
      end_line: z.int(),
      total_lines: z.int(),
      content: z.string(),
    }),
    call: ({ app }, input) => getFile(app, input),
  }),
];
