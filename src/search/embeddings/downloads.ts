import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hasCode } from "../../core/errors.js";
import type { Progress } from "../../core/run.js";
import { temporaryFolder } from "../../git/temporary.js";

export interface Downloads {
  /** Where models and their runtime are kept. */
  cache: string;
  temporaryRoot: string;
  env: NodeJS.ProcessEnv;
  progress: Progress;
}

/** The folder appears whole or not at all. */
export async function downloadFolder(
  folder: string,
  { temporaryRoot }: Downloads,
  fill: (draft: string) => Promise<void>,
): Promise<void> {
  await using temporary = await temporaryFolder(temporaryRoot);
  const draft = join(temporary.path, "draft");
  await mkdir(draft);
  await fill(draft);
  await mkdir(dirname(folder), { recursive: true });
  await rename(draft, folder).catch((error) => {
    // Another process finished first.
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  });
}
