import type { Notice } from "../../core/errors.js";
import { listed } from "../../core/text.js";
import { syntaxOf } from "../../ecosystems/ecosystems.js";
import { bothTexts, type ChangedFile } from "../../patch/changed-files.js";
import { isProgram } from "../../syntax/programs.js";

/** Code in a language that no ecosystem reads in full. */
export function isUnsupported(file: ChangedFile): boolean {
  return !syntaxOf(file.path)?.tests && bothTexts(file).some((text) => isProgram(file.path, text));
}

export function unsupportedLanguages(paths: readonly string[]): Notice[] {
  if (paths.length === 0) return [];
  return [
    {
      code: "unsupported-language",
      message: `Looking for signs of gaming and weakened assertions is unsupported in the language of ${listed(paths)}.`,
      hint: "The tests' outcomes still count. Read these changes yourself.",
      path: paths[0],
    },
  ];
}
