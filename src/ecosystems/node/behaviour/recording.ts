// Puts a call of `assets/record-calls.cjs` at the start of each target, and of each constructor. Being in the source, it
// works under every runner and compiler.
import type { Node } from "web-tree-sitter";
import type { BehaviourRules, Target } from "../../../project/behaviour.js";
import { fieldText, languageOf, withSyntax } from "../../../syntax/parse.js";
import { definitionsIn, type NodeDefinition, parametersOf } from "./definitions.js";

const HOOK = "repopilotRecord";
const MOST_CLASS_FILES = 150;
/** Some runners give a module no `require`, and some a global object of their own. */
const RECORDER = `if (!globalThis.${HOOK}) {
  const fs = process.getBuiltinModule ? process.getBuiltinModule("fs") : process.mainModule.require("fs");
  const module = {};
  Function("module", "require", fs.readFileSync(process.env.REPOPILOT_ASSETS + "/node/record-calls.cjs", "utf8"))(module, () => fs);
  globalThis.${HOOK} = module.exports;
}
return globalThis.${HOOK};`;

type Insertion = [index: number, text: string];

/** An expression for what a parameter was given, from the names that it binds. */
function expressionOf(pattern: Node | null): string {
  if (!pattern) return "undefined";
  const inner = pattern.childForFieldName("pattern") ?? pattern.childForFieldName("left");
  const parts = () =>
    pattern.namedChildren
      .filter(({ type }) => type !== "comment")
      .map(expressionOf)
      .join(", ");
  if (inner) return expressionOf(inner);
  if (pattern.type === "object_pattern") return `{ ${parts()} }`;
  if (pattern.type === "array_pattern") return `[${parts()}]`;
  if (pattern.type === "pair_pattern")
    return `${fieldText(pattern, "key")}: ${expressionOf(pattern.childForFieldName("value"))}`;
  return pattern.text;
}

function insertionsFor({ fn, kind, example }: NodeDefinition, target: number): Insertion[] {
  const body = fn?.childForFieldName("body");
  if (!fn || !body || !example) return [];
  const args = fn.type === "arrow_function" ? `[${parametersOf(fn).map(expressionOf).join(", ")}]` : "arguments";
  const isOnInstance =
    kind === "constructor" || (typeof example.on === "object" && example.on && "callee" in example.on);
  const site = JSON.stringify(JSON.stringify({ target, example }));
  const hook = `${HOOK}(${site}, ${isOnInstance ? "this" : "null"}, ${args})`;
  if (body.type !== "statement_block")
    return [
      [body.startIndex, `(${hook}, `],
      [body.endIndex, ")"],
    ];
  const superCall = body.namedChildren.find(({ text }) => /^super\s*\(/.test(text));
  return [[superCall?.endIndex ?? body.startIndex + 1, `;${hook};`]];
}

async function instrumented(path: string, text: string, targets: readonly Target[]): Promise<string | undefined> {
  const language = languageOf(path);
  if (!language) return undefined;
  const insertions = await withSyntax(language, text, (root) =>
    definitionsIn(root, path).flatMap((definition) => {
      const target = targets.findIndex((each) => each.path === path && each.name === definition.name);
      return target >= 0 || definition.kind === "constructor" ? insertionsFor(definition, target) : [];
    }),
  );
  if (insertions.length === 0) return undefined;
  const edited = insertions
    .sort(([a], [b]) => b - a)
    .reduce((all, [index, added]) => all.slice(0, index) + added + all.slice(index), text);
  const parameters = ["site", "self", "args"].map((name) => (language === "javascript" ? name : `${name}: any`));
  return `${edited}\n;function ${HOOK}(${parameters.join(", ")}) { Function(${JSON.stringify(RECORDER)})()(site, self, args); }\n`;
}

export const recording: BehaviourRules["recording"] = async (files, sources, targets) => {
  const changed = new Map<string, string>();
  const withTargets = new Set(targets.map(({ path }) => path));
  for (const path of new Set([...withTargets, ...sources])) {
    if (changed.size >= withTargets.size + MOST_CLASS_FILES) break;
    const text = (await files.text(path)) ?? "";
    const mayConstruct = /\bconstructor\s*\(|\.prototype\.\w+ =/.test(text);
    const edited = withTargets.has(path) || mayConstruct ? await instrumented(path, text, targets) : undefined;
    if (edited) changed.set(path, edited);
  }
  return changed;
};
