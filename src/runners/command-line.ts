import { parse } from "shell-quote";

/** The words of each simple command in a shell line. Globs stay as written. */
export function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of parse(line, (name) => `$${name}`)) {
    if (typeof word === "string") commands.at(-1)?.push(word);
    else if ("pattern" in word) commands.at(-1)?.push(word.pattern);
    else commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}
