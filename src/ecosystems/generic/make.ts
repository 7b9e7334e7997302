// What `make` and `just` read.
import type { TreeFiles } from "../../git/tree-files.js";
import { type Call, flagsAndOperands, programOf, textsIn, valuesOf } from "../../project/shell/calls.js";

/** In the order in which they are looked for. */
const FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};

/** The recipes of these targets and of all that they name, and the values of the variables. */
function commandsFor(text: string, goals: readonly string[]): string {
  const blocks = text
    .replace(/\r/g, "")
    .replace(/\\\n/g, " ")
    .split(/\n(?=[^\s#])/);
  const rules = blocks.flatMap((block) => {
    const head = /^@?([^:=#\n]+):(?!=)/.exec(block)?.[1];
    return head && !head.startsWith(".")
      ? [{ targets: head.trim().split(/\s+/), body: block.slice(head.length + 1) }]
      : [];
  });
  const reached = new Set(
    goals.length > 0 ? rules.filter(({ targets }) => targets.some((name) => goals.includes(name))) : rules.slice(0, 1),
  );
  for (const { body } of reached) {
    const words = body.split(/[\s;&|()]+/);
    for (const rule of rules) if (rule.targets.some((name) => words.includes(name))) reached.add(rule);
  }
  const recipes = [...reached]
    .flatMap(({ body }) => body.split("\n").slice(1))
    .map((line) => line.replace(/^[\s@+-]+/, ""));
  const used = (name = "") => recipes.some((line) => new RegExp(`[({]\\s*${name}\\s*[)}]`).test(line));
  const values = [...text.matchAll(/^(?:export +)?(\w+)\s*[:?+]?=(.*)/gm)].filter(([, name]) => used(name));
  return [...recipes, ...values.map(([, , value]) => value)].join("\n").replace(/\$[({]MAKE[)}]/g, "make");
}

export async function readByMake({ words }: Call, files: TreeFiles) {
  const program = programOf(words).replace(/^gmake$/, "make");
  if (!Object.hasOwn(FILES, program)) return undefined;
  const [folder] = valuesOf(words, /^(-C|--directory)$/);
  const named = valuesOf(words, /^(-f|--(make|just)?file)$/);
  const paths = (named.length > 0 ? named : (FILES[program] ?? [])).map((path) =>
    folder ? `${folder}/${path}` : path,
  );
  const text = (await files.text(paths.find(files.has) ?? "")) ?? "";
  const included = [...text.matchAll(/^(?:-?include|import\??) +(.*)/gm)]
    .flatMap(([, list = ""]) => list.replace(/["']/g, "").trim().split(/\s+/))
    .filter((path) => !path.includes("$"));
  const all = [text, ...(await Promise.all(included.map(files.text)))].join("\n");
  const goals = textsIn(flagsAndOperands(words.slice(1), /^-[Cfj]$/).operands).filter((word) => !word.includes("="));
  const commands = commandsFor(all, goals);
  return {
    paths: [...paths, ...included],
    commands: folder ? commands.replace(/^(?=.)/gm, `cd ${folder} && `) : commands,
  };
}
