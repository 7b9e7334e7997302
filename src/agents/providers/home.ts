// An agent's throwaway home. Once the agent has had it, no link in it is followed.
import { mkdir, readdir, realpath, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { decode } from "../../core/text.js";
import { temporaryFolder } from "../../git/temporary.js";
import { readBack } from "../../sandbox/read-back.js";
import { MB } from "../../sandbox/sandbox.js";

const MAX_RECORDS_CHARACTERS = 32 * MB;

export interface Home extends AsyncDisposable {
  path: string;
  write(files: Record<string, string>): Promise<void>;
  read(path: string): Promise<string | undefined>;
  /** The JSON files below a folder, each with its path. None, if they are too large to store. */
  readRecords(folder: string): Promise<[string, string][]>;
}

export async function openHome(parent: string): Promise<Home> {
  const home = await temporaryFolder(parent);
  const root = await realpath(home.path);
  async function read(path: string): Promise<string | undefined> {
    const bytes = await readBack(root, path);
    return bytes && decode(bytes);
  }
  async function* filesBelow(folder: string): AsyncGenerator<string> {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.isDirectory()) yield* filesBelow(join(folder, entry.name));
      else yield join(folder, entry.name);
    }
  }
  return {
    ...home,
    read,
    async write(files) {
      for (const [path, content] of Object.entries(files)) {
        await mkdir(dirname(join(root, path)), { recursive: true });
        await writeFile(join(root, path), content, { mode: 0o600 });
      }
    },
    async readRecords(folder) {
      if ((await realpath(join(root, folder)).catch(() => "")) !== join(root, folder)) return [];
      const records: [string, string][] = [];
      let room = MAX_RECORDS_CHARACTERS;
      for await (const path of filesBelow(folder)) {
        const text = /\.jsonl?$/.test(path) ? await read(path) : undefined;
        if (text) records.push([path, text]);
        room -= text?.length ?? 0;
        if (room < 0) return [];
      }
      return records;
    },
  };
}
