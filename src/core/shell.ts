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

/** A line that runs in a folder below, and finds that folder's own programs first. */
export function inFolder(folder: string, line: string): string {
  if (folder === "") return line;
  return `cd ${quoted(`./${folder}`)} && PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH" && (${line}\n)`;
}
