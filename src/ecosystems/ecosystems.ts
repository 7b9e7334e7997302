import { treeFiles } from "../git/tree-files.js";
import type { Trees } from "../git/trees.js";
import { type Codebase, type Ecosystem, isCodeOf } from "../project/ecosystem.js";
import { languageOf } from "../syntax/parse.js";
import type { SyntaxQueries } from "../syntax/queries.js";
import { cmake } from "./cmake/index.js";
import { generic } from "./generic/index.js";
import { go } from "./go/index.js";
import { jvm } from "./jvm/index.js";
import { node } from "./node/index.js";
import { python } from "./python/index.js";
import { rust } from "./rust/index.js";

/** Where two have a rule for the same thing, the earlier one's holds. */
export const ecosystems: readonly Ecosystem[] = [python, node, go, rust, jvm, cmake, generic];

export async function codebaseOf(trees: Trees, tree: string): Promise<Codebase> {
  return { files: await treeFiles(trees, tree), ecosystems };
}

export function isKnownCode(path: string): boolean {
  return ecosystems.some((each) => isCodeOf(each, path));
}

/** Undefined for a file that no grammar reads. */
export function syntaxOf(path: string): SyntaxQueries | undefined {
  const grammar = languageOf(path);
  return grammar && ecosystems.find(({ syntax }) => syntax?.grammars.includes(grammar))?.syntax;
}
