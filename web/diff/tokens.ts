// Colours one line at a time: a hunk may start inside a string or a comment, which would mislead a longer look.
import { diffWordsWithSpace } from "diff";
import { type RefractorElement, refractor, type Text } from "refractor";
import jsx from "refractor/lang/jsx.js";
import toml from "refractor/lang/toml.js";
import tsx from "refractor/lang/tsx.js";

for (const syntax of [jsx, tsx, toml]) refractor.register(syntax);

const MAX_COLOURED_LENGTH = 600;
const LANGUAGES = new Map(
  Object.entries({ mjs: "js", cjs: "js", mts: "ts", cts: "ts", pyi: "py", rs: "rust", h: "c", cc: "cpp", hpp: "cpp" }),
);

export interface Token {
  start: number;
  text: string;
  className: string;
}

type Run = [text: string, className: string];

function flatten(nodes: readonly (RefractorElement | Text)[], inherited = ""): Run[] {
  return nodes.flatMap((node): Run[] => {
    if (node.type === "text") return [[node.value, inherited]];
    const names = [node.properties?.className].flat().slice(1);
    return flatten(node.children, names.map((name) => `t-${name}`).join(" "));
  });
}

function coloured(path: string, text: string): Run[] {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const language = LANGUAGES.get(extension) ?? extension;
  const isKnown = refractor.listLanguages().includes(language);
  return isKnown ? flatten(refractor.highlight(text, language).children) : [[text, ""]];
}

/** The words that `other` lacks. Of lines that share little, none is marked. */
function edited(text: string, other: string): Run[] {
  const own = diffWordsWithSpace(other, text).filter(({ removed }) => !removed);
  const kept = own.reduce((sum, { added, value }) => sum + (added ? 0 : value.trim().length), 0);
  return kept * 2 < text.trim().length ? [[text, ""]] : own.map(({ added, value }) => [value, added ? "edited" : ""]);
}

export function tokensOf(path: string, text: string, other?: string): Token[] {
  if (Math.max(text.length, other?.length ?? 0) > MAX_COLOURED_LENGTH) return [{ start: 0, text, className: "" }];
  const perUnit = (runs: Run[]) => runs.flatMap(([part, name]) => Array<string>(part.length).fill(name));
  const [colours, edits] = [perUnit(coloured(path, text)), other === undefined ? [] : perUnit(edited(text, other))];
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; start++) {
    const [className, last] = [`${colours[start] ?? ""} ${edits[start] ?? ""}`.trim(), tokens.at(-1)];
    if (last?.className === className) last.text += text.charAt(start);
    else tokens.push({ start, text: text.charAt(start), className });
  }
  return tokens;
}
