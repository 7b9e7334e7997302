// Starts a runner with one of our plug-ins in its process. `assets/recorder.cjs` is the other end.
import { randomUUID } from "node:crypto";
import type { Report } from "../../../core/evidence.js";
import { escapeRegExp } from "../../../core/text.js";
import type { RunOptions, Selection, Session } from "../../../project/runner.js";
import { type Call, execCall, freshOutput, type Word } from "../../../project/shell/calls.js";
import { INSIDE } from "../../../sandbox/sandbox.js";
import { namesIn, readReport } from "./selecting.js";

export const assetPath = (name: string) => `${INSIDE.assets}/node/${name}`;

/** Matches a test file, and what it may be compiled to. */
function filePattern(file: string): string {
  return `^([^/]+/)?((src|tests?)/)?${escapeRegExp(file.replace(/^(src|tests?)\/|\.\w+$/g, ""))}\\.\\w+$`;
}

export async function runWithPlugin(
  session: Session,
  call: Call,
  words: readonly (Word | string)[],
  { selection, bail }: RunOptions & { selection?: Selection },
): Promise<Report | undefined> {
  const events = freshOutput();
  const chosen = selection && {
    files: selection.files.map(filePattern),
    names: namesIn(selection),
    canary: selection.canary,
  };
  const settings = await session.write(`${randomUUID()}.json`, JSON.stringify({ events, bail, selection: chosen }));
  await execCall(session, call, words, { env: { REPOPILOT_RUN: settings } });
  return readReport(session, events);
}
