/** The shell's answer for a program that is not there. */
export const NOT_FOUND = 127;

/** One word of a shell line, which the shell will not read into. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function shellLine(...words: string[]): string {
  return words.map(quoted).join(" ");
}

/** A step whose failure is left for the tests to show. */
export function optional(line: string): string {
  return `(${line}) || true`;
}

/** A line that finds the programs that were installed in its own folder first. */
export function withLocalPrograms(line: string): string {
  return `PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH" && (${line}\n)`;
}

/** A line that runs in a folder below, and finds that folder's own programs first. */
export function inFolder(folder: string, line: string): string {
  return folder === "" ? line : `cd ${quoted(`./${folder}`)} && ${withLocalPrograms(line)}`;
}
