// Code whose outcome may be luck.
import type { ChangedFile } from "../../patch/changed-files.js";
import { bothTexts } from "../../patch/changed-files.js";

const CHANCE = /random|\brand\b|uuid|\bsecrets\.|Date\.now|\btime\.(time|Now)|hrtime|SystemTime|getpid|\.pid\b/gi;

const draws = (text: string) => text.match(CHANCE)?.length ?? 0;

/** It draws a random number, or reads the clock or its process's ID. */
export function usesChance(text: string): boolean {
  return draws(text) > 0;
}

export function addsChance(file: ChangedFile): boolean {
  const [before, after] = bothTexts(file);
  return draws(after) > draws(before);
}
