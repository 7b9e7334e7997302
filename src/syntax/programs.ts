import { languageOf } from "./parse.js";

const WITHOUT_GRAMMAR =
  /\.(kts|scala|sc|groovy|clj[sc]?|swift|mm?|dart|lua|p[lm]|t|r|jl|exs?|erl|hs|ml|fs|vb|zig|nim|cr|d|f9\d|pyx|cu|sol|(ba|z|k)?sh|bats|fish|ps1|bat|cmd|vue|svelte|astro|coffee|elm|res|feature|robot|ipynb|tcl|asm)$/i;

/** Whether a file is a program, as against prose or data. */
export function isProgram(path: string, text: string): boolean {
  return languageOf(path) !== undefined || WITHOUT_GRAMMAR.test(path) || text.startsWith("#!");
}
