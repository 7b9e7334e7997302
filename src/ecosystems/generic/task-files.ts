// Reads Makefiles and justfiles, as far as that can be done without running them.
import { UNKNOWN } from "../../project/ecosystem.js";

interface Rule {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
}

export interface TaskFile {
  rules: Rule[];
  /** With their references unexpanded. */
  variables: Map<string, string>;
  exported: string[];
  /** It has no conditional or other directive that could change what a recipe does. */
  isPlain: boolean;
}

export type Dialect = "make" | "just";

const ASSIGNMENT = /^(export\s+|override\s+)?([\w.-]+)\s*(\+=|\?=|:{0,3}=|!=)\s*(.*)/;
const RULE = /^@?([^:=#]+?)\s*::?(?!=)([^;#]*)(?:;(.*))?/;
const HARMLESS =
  /^(#|$|\.(PHONY|SILENT|DEFAULT_GOAL|SUFFIXES|DELETE_ON_ERROR|NOTPARALLEL)\b|-?include |import\?? |\[|alias )/;
/** The innermost reference. */
const REFERENCE: Record<Dialect, RegExp> = {
  make: /\$(?:\(([^()$]*)\)|\{([^{}$]*)\}|([@<^*?]))/,
  just: /\{\{\s*(.*?)\s*\}\}/,
};
const DOLLAR = "\0";

const wordsIn = (text = "") => text.split(/\s+/).filter((word) => word !== "" && word !== "|");

export function readTaskFile(text: string, dialect: Dialect): TaskFile {
  const file: TaskFile = { rules: [], variables: new Map(), exported: [], isPlain: true };
  let rule: Rule | undefined;
  for (const line of text
    .replaceAll("\r", "")
    .replace(/\\\n\s*/g, " ")
    .split("\n")) {
    if (rule && (dialect === "make" ? /^\t/ : /^\s+\S/).test(line)) rule.recipe.push(line.trim());
    if (/^\s/.test(line) && (rule || !ASSIGNMENT.test(line.trim()))) continue;
    if (HARMLESS.test(line)) continue;
    const [, prefix, name, operator, value = ""] = ASSIGNMENT.exec(line.trim()) ?? [];
    const [, head, needs, inline] =
      RULE.exec(dialect === "just" ? line.replace(/=("[^"]*"|'[^']*')/g, "") : line) ?? [];
    if (name) {
      const literal =
        dialect === "just" ? (/^(["'])([^"']*)\1\s*$/.exec(value)?.[2] ?? UNKNOWN) : value.replace(/\s*#.*/, "");
      const earlier = file.variables.get(name);
      if (operator !== "?=" || earlier === undefined)
        file.variables.set(
          name,
          operator === "!=" ? UNKNOWN : operator === "+=" ? `${earlier ?? ""} ${literal}` : literal,
        );
      if (prefix?.startsWith("export")) file.exported.push(name);
      file.isPlain &&= name !== "SHELL" && !line.startsWith("set ");
      rule = undefined;
    } else if (head && !head.startsWith(".") && !needs?.includes("=")) {
      const [first = "", ...others] = wordsIn(head);
      // What follows a just recipe's name are its parameters, which a plain call leaves empty.
      if (dialect === "just") for (const each of others) file.variables.set(each.replace(/^[*+$]+/, ""), "");
      rule = {
        targets: dialect === "just" ? [first] : [first, ...others],
        prerequisites: wordsIn(needs),
        recipe: inline ? [inline] : [],
      };
      file.rules.push(rule);
    } else file.isPlain = false;
  }
  return file;
}

/** What cannot be told without running something comes out as `UNKNOWN`. */
export function expanded(text: string, file: TaskFile, dialect: Dialect): string {
  const lookUp = (name: string) => {
    if (/^(info|warning) /.test(name)) return "";
    if (name === "MAKE" || name === "CURDIR") return name === "MAKE" ? "make" : ".";
    return file.variables.get(name) ?? (dialect === "make" && /^[A-Za-z_]\w*$/.test(name) ? "" : UNKNOWN);
  };
  const escaped = (each: string) => (dialect === "make" ? each.replaceAll("$$", DOLLAR) : each);
  let result = escaped(text);
  // A variable may name itself.
  for (let count = 0; count < 200 && REFERENCE[dialect].test(result); count++)
    result = result.replace(REFERENCE[dialect], (_all, a, b, c) =>
      escaped(lookUp(a ?? (dialect === "make" ? (b ?? `${c} `) : ""))),
    );
  return (dialect === "make" ? result.replace(/\$[({].*/, UNKNOWN) : result).replaceAll(DOLLAR, "$");
}

/** The lines that these goals run, in order. With no goal, those of the first rule. */
export function recipeOf(file: TaskFile, goals: readonly string[], dialect: Dialect): string[] | undefined {
  const done = new Set<string>();
  const rulesFor = (target: string) =>
    file.rules.filter(({ targets }) => targets.some((each) => expanded(each, file, dialect) === target));
  const visit = (target: string): string[] => {
    if (done.has(target)) return [];
    done.add(target);
    const rules = rulesFor(target);
    // A pattern or built-in rule would make it, unless it is a file that is already there.
    if (rules.length === 0) return target.includes(UNKNOWN) || !/\.\w\w+$/.test(target) ? [`${UNKNOWN} ${target}`] : [];
    const needs = rules.flatMap(({ prerequisites }) => wordsIn(expanded(prerequisites.join(" "), file, dialect)));
    const recipe = rules.flatMap((rule) => rule.recipe);
    if (recipe[0]?.startsWith("#!")) return [...needs.flatMap(visit), expanded(recipe.join("\n"), file, dialect)];
    const lines = recipe.map((line) => {
      const [, marks = "", code = ""] = /^([@+\s-]*)(.*)/s.exec(expanded(line, file, dialect)) ?? [];
      return marks.includes("-") ? `${code} || true` : code;
    });
    return [...needs.flatMap(visit), ...lines.filter((line) => line !== "")];
  };
  const wanted = goals.length > 0 ? goals : (file.rules[0]?.targets.slice(0, 1) ?? []);
  return wanted.every((goal) => rulesFor(goal).length > 0) ? wanted.flatMap(visit) : undefined;
}
