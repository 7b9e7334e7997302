// The versions that a project names for version managers.
import { posix } from "node:path";
import type { TreeFiles } from "../../git/tree-files.js";
import { dig, readToml, stringsOf } from "../manifests.js";

export interface StatedVersion {
  text: string;
  source: string;
}

/** Version managers also look in the folders above a project. */
const UPWARDS = ["", "../", "../../", "../../../"];
const MISE_FILES = ["mise.toml", ".mise.toml", ".config/mise.toml"];

/** The first of the tool's own files, such as `.nvmrc`, and then of mise's and asdf's, under any of the tool's names. */
export async function statedVersion(
  files: TreeFiles,
  ownFiles: readonly string[],
  names: readonly string[],
): Promise<StatedVersion | undefined> {
  const wordsOf = (text: string) => text.split("\n").map((line) => line.replace(/#.*/, "").trim().split(/\s+/));
  const read = (source: string, text: string): string | undefined => {
    if (ownFiles.includes(source)) return wordsOf(text).find(([word]) => word)?.[0];
    if (source === ".tool-versions") return wordsOf(text).find(([name = ""]) => names.includes(name))?.[1];
    const entries = names.map((name) => dig(readToml(text), "tools", name));
    return entries.flatMap((entry) => stringsOf(dig(entry, "version") ?? entry))[0];
  };
  const paths = UPWARDS.flatMap((up) => [...ownFiles, ...MISE_FILES, ".tool-versions"].map((name) => up + name));
  for (const source of paths.filter((path) => files.has(path))) {
    const text = read(posix.basename(source), (await files.text(source)) ?? "");
    if (text) return { text, source };
  }
  return undefined;
}
