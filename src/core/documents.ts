// Files that people write: every mistake is reported with its place and what would be right.
import { closest } from "fastest-levenshtein";
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { messageOf, UserError } from "./errors.js";
import { firstLine } from "./text.js";

export interface DocumentKind<T> {
  schema: z.ZodType<T>;
  /** The error's code and hint when a file of this kind is wrong. */
  code: string;
  hint: string;
}

type Path = readonly PropertyKey[];

/** What makes a file wrong although it looks right. */
const UNSEEN_CAUSES: ReadonlyArray<readonly [RegExp, string]> = [
  [/\r(?!\n)/, "Its lines end in CR alone: save it with LF or CRLF."],
  [/^(```|~~~)/m, "It holds a Markdown fence: take that out."],
  [/\u00a0/, "It holds a no-break space: type an ordinary one."],
];

export const parseJson = withUnseenCause(readJson);
export const parseYaml = withUnseenCause(readYaml);

function withUnseenCause(read: typeof readJson) {
  return <T>(kind: DocumentKind<T>, name: string, bytes: Uint8Array): T => {
    const text = textOf(kind, name, bytes);
    try {
      return read(kind, name, text);
    } catch (error) {
      const cause = UNSEEN_CAUSES.find(([shape]) => shape.test(text))?.[1];
      throw cause && error instanceof UserError
        ? new UserError(error.code, `${error.message} ${cause}`, error.hint)
        : error;
    }
  };
}

function readJson<T>(kind: DocumentKind<T>, name: string, text: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new UserError(kind.code, `${name} is not valid JSON: ${firstLine(messageOf(error))}`, kind.hint);
  }
  return validate(kind, value, () => name);
}

function readYaml<T>(kind: DocumentKind<T>, name: string, text: string): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true });
  let value: unknown;
  try {
    if (document.errors[0]) throw document.errors[0];
    value = document.toJS() ?? {};
  } catch (error) {
    throw new UserError(kind.code, `${name} is not valid YAML: ${firstLine(messageOf(error))}`, kind.hint);
  }
  return validate(kind, value, (path) => {
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
      : document.getIn(path, true);
    return isNode(node) && node.range ? `${name}, line ${lineCounter.linePos(node.range[0]).line}` : name;
  });
}

function textOf(kind: DocumentKind<unknown>, name: string, bytes: Uint8Array): string {
  try {
    if (!bytes.includes(0)) return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {}
  throw new UserError(kind.code, `${name} is not UTF-8 text.`, "Save it with the UTF-8 encoding.");
}

function validate<T>(kind: DocumentKind<T>, value: unknown, placeOf: (path: Path) => string): T {
  const result = kind.schema.safeParse(value);
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key also makes the right one missing; the misspelling is the cause.
  for (const issue of issues) {
    if (issue.code !== "unrecognized_keys") continue;
    const key = issue.keys[0] ?? "";
    const known = knownKeys(z.toJSONSchema(kind.schema, { io: "input", unrepresentable: "any" }), issue.path);
    const hint = known.length > 0 ? `Did you mean "${closest(key.toLowerCase(), known)}"?` : kind.hint;
    throw new UserError(kind.code, `${placeOf([...issue.path, key])}: unknown key "${key}".`, hint);
  }
  const { path = [], message = "" } = issues[0] ?? {};
  throw new UserError(kind.code, `${placeOf(path)}: ${path.join(".") || "the file"}: ${message}.`, kind.hint);
}

function knownKeys(schema: unknown, path: Path): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const { anyOf, oneOf, properties, items, additionalProperties } = schema as z.core.JSONSchema.JSONSchema;
  const choices = anyOf ?? oneOf;
  if (choices) return choices.flatMap((choice) => knownKeys(choice, path));
  const [step, ...rest] = path;
  if (step === undefined) return Object.keys(properties ?? {});
  return knownKeys(typeof step === "number" ? items : (properties?.[String(step)] ?? additionalProperties), rest);
}
