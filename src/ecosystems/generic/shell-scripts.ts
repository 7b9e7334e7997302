// Follows `sh -c`, and a repository's own shell scripts.
import { joinPaths, leavesRoot } from "../../core/paths.js";
import type { Follower } from "../../project/ecosystem.js";
import { type Call, programOf } from "../../project/shell/calls.js";

const SHELL = /^(ba|da)?sh$/;
const ALL_ARGUMENTS = /"?\$\{?[@*]\}?"?/g;
/** What only a running script knows, and what `sh` lacks. */
const NEEDS_ITS_SHELL = /\$\{?([0-9#?!]|BASH|PIPESTATUS)|\[\[|<\(|=\(|\{\w+,/;

export async function expandShell(call: Call, follower: Follower): Promise<Call[] | undefined> {
  const isShell = SHELL.test(programOf(call.words));
  if (isShell && call.words[1]?.text === "-c") return follower.line(call.words[2]?.text ?? "", call);
  const [script, ...args] = isShell ? call.words.slice(1).filter(({ text }) => !/^-[eux]+$/.test(text)) : call.words;
  if (!script || !(isShell || script.text.includes("/"))) return undefined;
  const path = joinPaths(call.folder, script.text);
  const text = leavesRoot(path) || call.reads.includes(path) ? undefined : await follower.files.text(path);
  if (text === undefined || !(isShell || /^#!.*\b(ba|da)?sh\b/.test(text)) || NEEDS_ITS_SHELL.test(text))
    return undefined;
  const code = text.replace(ALL_ARGUMENTS, () => args.map(({ raw }) => raw).join(" "));
  const calls = await follower.line(code, { ...call, reads: [...call.reads, path] });
  // Taking a script apart gains nothing unless a runner is found in it.
  return (await Promise.all(calls.map(follower.isRunner))).includes(true) ? calls : undefined;
}
