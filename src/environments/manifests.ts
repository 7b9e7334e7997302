// A project's manifests and settings, read leniently: they are its tools' to judge.

import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";

/** A missing or broken file reads as an empty one; its own tool says what is wrong with it. */
export function readToml(text: string | undefined): unknown {
  try {
    return parseToml(text ?? "");
  } catch {
    return {};
  }
}

export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

/** What lies at these keys in parsed data of any shape. */
export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((at, key) => (typeof at === "object" && at !== null ? Reflect.get(at, key) : undefined), value);
}

export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}

/** One section of an INI file, without its heading. */
export function iniSection(text: string | undefined, name: string): string | undefined {
  const section = text?.split(/^(?=\[)/m).find((each) => each.startsWith(`[${name}]`));
  return section?.slice(name.length + 2);
}

/** A value in such a section, with the indented lines that continue it. */
export function iniValue(section: string | undefined, key: string): string | undefined {
  return new RegExp(`^${key}[ \\t]*[=:](.*(\\r?\\n[ \\t]+.*)*)`, "m").exec(section ?? "")?.[1]?.trim();
}

export function readYaml(text: string | undefined): unknown {
  try {
    return parseYaml(text ?? "", { logLevel: "error" });
  } catch {
    return {};
  }
}
