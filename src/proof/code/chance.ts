// Code whose outcome may be luck.
import { syntaxOf } from "../../ecosystems/ecosystems.js";
import { bothTexts, type ChangedFile } from "../../patch/changed-files.js";

function draws(path: string, text: string): number {
  const chance = syntaxOf(path)?.chance;
  return (chance && text.match(chance)?.length) ?? 0;
}

/** It draws a random number, or reads the clock or its process's ID. */
export function usesChance(path: string, text: string): boolean {
  return draws(path, text) > 0;
}

export function addsChance(file: ChangedFile): boolean {
  const [before, after] = bothTexts(file);
  return draws(file.path, after) > draws(file.path, before);
}
