// Code whose outcome may be luck.
import { syntaxOf } from "../../ecosystems/ecosystems.js";
import { bothTexts, type ChangedFile } from "../../patch/changed-files.js";
import type { TestName } from "../outcomes.js";
import { bodyOf, readTestFile } from "./test-bodies.js";

function draws(path: string, text: string): number {
  const chance = syntaxOf(path)?.chance;
  return (chance && text.match(chance)?.length) ?? 0;
}

/** A test file draws a random number, or reads the clock or its process's ID, other than in tests beside these. */
export async function usesChance(path: string, text: string, tests: readonly TestName[] = []): Promise<boolean> {
  const inAll = draws(path, text);
  if (inAll === 0 || tests.length === 0) return inAll > 0;
  const file = await readTestFile(path, text);
  const own = tests.map((test) => bodyOf(file, test));
  if (own.some((body) => !body || draws(path, body.source) > 0)) return true;
  const others = [...file.tests.values()].filter((body) => !own.includes(body));
  return inAll > others.reduce((sum, { source }) => sum + draws(path, source), 0);
}

export function addsChance(file: ChangedFile): boolean {
  const [before, after] = bothTexts(file);
  return draws(file.path, after) > draws(file.path, before);
}
