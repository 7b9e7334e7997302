// Adds our entries to a host's settings, and takes them out, leaving the rest of the text as it is.
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { UserError } from "../../core/errors.js";
import { dig } from "../../environments/manifests.js";
import { type AgentHost, HOOK_SECONDS, type HookEvent } from "./hosts.js";

const OURS = /repopilot(\.js)?'? hooks run /;
const EVENTS: readonly HookEvent[] = ["start", "stop"];

export const isOurs = (text: string) => OURS.test(text);

const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

function read(host: AgentHost, text: string): unknown {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text.replace(/^\ufeff/, " "), errors, { allowTrailingComma: true });
  const [error] = errors;
  const isShaped =
    isObject(settings) &&
    isObject(dig(settings, "hooks") ?? {}) &&
    EVENTS.every((event) => Array.isArray(dig(settings, "hooks", host.events[event]) ?? []));
  if (!error && isShaped) return settings;
  const fault = error
    ? `line ${text.slice(0, error.offset).split("\n").length} is not JSON (${printParseErrorCode(error.error)})`
    : "`hooks` is not an object of lists";
  throw new UserError(
    "bad-settings",
    `${host.settings} was left as it is: ${fault}.`,
    "Mend the file, and run this again.",
  );
}

function changed(text: string, path: JSONPath, value: unknown): string {
  const [mark, json] = text.startsWith("\ufeff") ? ["\ufeff", text.slice(1)] : ["", text];
  const indent = /^[ \t]+(?=")/m.exec(json)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return mark + applyEdits(json, modify(json, path, value, { formattingOptions }));
}

function listOf(host: AgentHost, text: string, event: HookEvent): unknown[] {
  return [dig(read(host, text), "hooks", host.events[event]) ?? []].flat();
}

/** Our entries, or our part of an entry to which the user has added a hook of their own. */
function pathsOfOurs(list: readonly unknown[]): JSONPath[] {
  return list.flatMap((entry, index): JSONPath[] => {
    const inner = [dig(entry, "hooks") ?? entry].flat().map((hook) => isOurs(JSON.stringify(hook)));
    if (inner.length > 0 && !inner.includes(false)) return [[index]];
    return inner.flatMap((ours, at) => (ours ? [[index, "hooks", at]] : []));
  });
}

export function hasHooks(host: AgentHost, text: string): boolean {
  return text.trim() !== "" && EVENTS.every((event) => pathsOfOurs(listOf(host, text, event)).length > 0);
}

export function withoutHooks(host: AgentHost, given: string): string {
  if (!isOurs(given)) return given;
  let text = given;
  for (const event of EVENTS) {
    const place = ["hooks", host.events[event]];
    const paths = pathsOfOurs(listOf(host, text, event));
    for (const path of paths.toReversed()) text = changed(text, [...place, ...path], undefined);
    if (paths.length > 0 && listOf(host, text, event).length === 0) text = changed(text, place, undefined);
  }
  return JSON.stringify(dig(read(host, text), "hooks")) === "{}" ? changed(text, ["hooks"], undefined) : text;
}

export function withHooks(host: AgentHost, given: string, commandFor: (event: HookEvent) => string): string {
  let text = given.trim() === "" ? `${JSON.stringify(host.fields ?? {}, null, 2)}\n` : given;
  for (const event of EVENTS) {
    if (pathsOfOurs(listOf(host, text, event)).length === 0)
      text = changed(text, ["hooks", host.events[event], -1], host.entry(commandFor(event), HOOK_SECONDS[event]));
  }
  return text;
}

/** Nothing is left but what a new file would start with. */
export function isBare(host: AgentHost, text: string): boolean {
  return text.replace(/\s/g, "") === JSON.stringify(host.fields ?? {});
}
