// Follows a shell line through scripts and wrappers, down to the programs that it starts.
import { posix } from "node:path";
import { joinPaths } from "../../core/paths.js";
import { filesIn } from "../../git/tree-files.js";
import type { Codebase, Follower } from "../ecosystem.js";
import type { Invocation, KnownRunner } from "../runner.js";
import type { Call, Place, Word } from "./calls.js";
import { changesTheShell, parseShell, type Statement } from "./parse.js";
import { unwrapped } from "./wrappers.js";

/** The runner that a call starts, and what it makes of the call. */
export async function recognised(
  { files, ecosystems }: Codebase,
  call: Call,
): Promise<{ runner: KnownRunner; invocation: Invocation } | undefined> {
  const own = filesIn(files, call.folder);
  for (const runner of ecosystems.flatMap(({ runners }) => runners)) {
    const invocation = await runner.recognise(call, own);
    if (invocation) return { runner, invocation };
  }
  return undefined;
}

async function callsOf(codebase: Codebase, call: Call): Promise<Call[]> {
  const { files, ecosystems } = codebase;
  const inner = unwrapped(
    call,
    ecosystems.flatMap(({ commands }) => commands.wrappers ?? []),
  );
  if (inner) return callsOf(codebase, inner);
  const follower: Follower = {
    files,
    isLenient: codebase.isLenient,
    line: (line, place) => callsIn(codebase, line, place),
    call: (each) => callsOf(codebase, each),
    isRunner: async (each) => (await recognised(codebase, each)) !== undefined,
  };
  for (const { commands } of ecosystems) {
    const calls = await commands.expand?.(call, follower);
    // Whatever reads a script's output needs the script run as written too.
    if (calls) return call.feedsOutput ? [...calls, { ...call, words: [] }] : calls;
  }
  return [call];
}

/** The place after a command of the shell's own. Undefined if that cannot be told without running it. */
function placeAfter(place: Place, [first, argument]: readonly Word[]): Place | undefined {
  const isLiteral = argument !== undefined && !/[$`~*]|^-/.test(argument.raw) && !posix.isAbsolute(argument.text);
  if (first?.text === "cd") return isLiteral ? { ...place, folder: joinPaths(place.folder, argument.text) } : undefined;
  // The sandbox has already put the project's own environment on the path.
  if (/^(source|\.)$/.test(first?.text ?? "")) return argument?.text.endsWith("/activate") ? place : undefined;
  if (first?.text === "set") return /^[-+][euxvo]+$/.test(argument?.text ?? "") ? place : undefined;
  return first?.text === "exit" && /^(0|\$\?|)$/.test(argument?.raw ?? "") ? place : undefined;
}

/** Undefined if the statements cannot be run one at a time. */
async function callsOfAll(codebase: Codebase, statements: readonly Statement[], start: Place) {
  const calls: Call[] = [];
  let place: Place | undefined = start;
  for (const statement of statements) {
    if (statement.kind === "variables") place = { ...place, variables: [...place.variables, ...statement.words] };
    else if (statement.kind === "subshell") {
      const inner = await callsOfAll(codebase, statement.body, place);
      if (!inner) return undefined;
      calls.push(...inner);
    } else if (statement.kind === "opaque") {
      if (statement.isShared) return undefined;
      calls.push({ ...place, words: [], line: statement.line });
    } else if (changesTheShell(statement.words)) place = placeAfter(place, statement.words);
    else {
      const { words, line, feedsOutput } = statement;
      calls.push(...(await callsOf(codebase, { ...place, words, line, feedsOutput })));
    }
    if (!place) return undefined;
  }
  return calls;
}

/** Folders are from the root of the codebase. A line that cannot be taken apart is one call, with no words. */
export async function callsIn(codebase: Codebase, line: string, from: Place): Promise<Call[]> {
  const { folder, variables, launcher, scripts, reads } = from;
  const start = { folder, variables, launcher, scripts, reads };
  const statements = await parseShell(line);
  return (statements && (await callsOfAll(codebase, statements, start))) ?? [{ ...start, words: [], line }];
}
