// The files that a command with no adapter reads in order to decide what runs.
import { posix } from "node:path";
import { isWithin, joinPaths, leavesRoot } from "../core/paths.js";
import { filesIn, type TreeFiles } from "../git/tree-files.js";
import { type Codebase, ecosystemOf } from "./ecosystem.js";
import { looksLikeTest } from "./plain-runner.js";
import type { Call } from "./shell/calls.js";
import { callsIn } from "./shell/follow.js";

/** The product itself, which a step may start or check. */
const PRODUCT = /^(src|lib|bin|cmd|app)\/(?!.*(test|check|ci\b))/;
const ABOUT_TESTING =
  /test|spec|check|suite|case|list|skip|exclu|ignore|arg|opt|conf|env|\.mk$|(^|\/)\.|(^|\/)(ci|scripts?|tools?|hack)\//i;
const PLAIN_WORD = /[\w@+][\w@+./-]*|\.{1,2}\/[\w@+./-]+|\.\w[\w@+./-]*/g;

function listsFiles(files: TreeFiles, folder: string, text: string): boolean {
  return text
    .split(/\s+/, 50)
    .some((word) => word !== "" && files.has(joinPaths(folder, word.split("::", 1)[0] ?? "")));
}

/** Scripts reach their neighbours through `$(dirname "$0")`, so a word is also tried from each folder that was read. */
function namedIn({ files, ecosystems }: Codebase, text: string, folders: readonly string[]): string[] {
  const paths = (text.replace(/(^|\s)#.*/g, "").match(PLAIN_WORD) ?? []).flatMap((word) =>
    [word, word.slice(word.indexOf("/") + 1)].flatMap((each) => folders.map((folder) => joinPaths(folder, each))),
  );
  const isManifest = (path: string) => ecosystemOf(ecosystems, path)?.files.manifest?.test(posix.basename(path));
  return paths.filter(
    (path) => !leavesRoot(path) && files.has(path) && !isManifest(path) && !/\.(md|rst)$|(^|\/)LICENSE/.test(path),
  );
}

/** From the root of the codebase. Tests, unless they are shell scripts, are left out: they are frozen, and judged by what they assert. */
export async function filesReadBy(codebase: Codebase, call: Call): Promise<string[]> {
  const { files, ecosystems } = codebase;
  const found = new Set<string>();
  const visited = new Set<string>();
  const visitLine = async (line: string, from: Call, beside: readonly string[]) => {
    for (const each of await callsIn(codebase, line, from)) await visit(each, beside);
  };
  const visit = async (each: Call, beside: readonly string[]): Promise<void> => {
    const key = `${each.folder} ${each.words.length} ${each.line}`;
    if (visited.has(key)) return;
    visited.add(key);
    for (const path of each.reads) found.add(path);
    for (const path of namedIn(codebase, each.line, [each.folder, ...beside])) {
      const text = (await files.text(path)) ?? "";
      const isShell = /\.(ba)?sh$/.test(path) || /^#!.*\b(ba|da|z)?sh\b/.test(text);
      const own = posix.relative(`/${each.folder}`, `/${path}`);
      const isData = !isShell && !text.startsWith("#!") && !ecosystemOf(ecosystems, path);
      // Data may be what the script checks, unless its name or the files that it lists tell otherwise.
      const isChecked = isData && !ABOUT_TESTING.test(own) && !listsFiles(files, each.folder, text);
      const isProduct = PRODUCT.test(own) || isChecked;
      if (found.has(path) || isProduct || (looksLikeTest(path) && !isShell)) continue;
      found.add(path);
      const folder = posix.dirname(path);
      if (isShell) for (const line of [text, ...text.split("\n")]) await visitLine(line, each, [folder]);
      else if (folder !== (each.folder || ".") && ecosystemOf(ecosystems, path)) {
        // A driver in another language: of what it names, only its neighbours are surely not the product.
        const named = namedIn(codebase, (text.match(/(["'`])[^"'`\s]+\1/g) ?? []).join(" "), [each.folder, folder]);
        const neighbours = named.filter((other) => isWithin(other, folder));
        await visit(
          {
            ...each,
            words: [],
            line: neighbours.map((other) => posix.relative(`/${each.folder}`, `/${other}`)).join(" "),
          },
          [],
        );
      }
    }
    for (const { commands } of ecosystems) {
      const read = await commands.reads?.(each, filesIn(files, each.folder));
      for (const path of read?.paths ?? []) found.add(joinPaths(each.folder, path));
      for (const line of read?.commands.split("\n") ?? []) await visitLine(line, each, []);
    }
  };
  await visit(call, []);
  if (call.words.length === 0)
    for (const line of [call.line, ...call.line.split(/[;\n]|&&|\|\|/)]) await visitLine(line, call, []);
  return [...found];
}

/** What a known runner's arguments and variables are read from: `$(cat list)`, `@list`, or a launcher's files. */
export function filesBehindArguments(codebase: Codebase, call: Call): Promise<string[]> {
  const computed = [...call.variables, ...call.words].filter(({ raw }) => /\$\(|`|^@/.test(raw));
  const line = [...call.launcher, ...computed].map(({ raw }) => raw.replace(/^@/, "")).join(" ");
  return line === "" ? Promise.resolve([]) : filesReadBy(codebase, { ...call, words: [], line });
}
