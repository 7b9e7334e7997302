import type { Ecosystem } from "../project/ecosystem.js";
import { languageOf } from "../syntax/parse.js";
import type { SyntaxQueries } from "../syntax/queries.js";
import { genericSyntax } from "./generic/syntax/index.js";
import { go } from "./go/index.js";
import { node } from "./node/index.js";
import { python } from "./python/index.js";
import { rust } from "./rust/index.js";

export const ecosystems: readonly Ecosystem[] = [python, node, go, rust];

/** Undefined for a file that no grammar reads. */
export function syntaxOf(path: string): SyntaxQueries | undefined {
  const grammar = languageOf(path);
  const all = [...ecosystems.map(({ syntax }) => syntax), genericSyntax];
  return grammar && all.find((syntax) => syntax?.grammars.includes(grammar));
}
