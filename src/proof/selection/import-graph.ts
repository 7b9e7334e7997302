// Which files may load which. It errs towards too many, since a missing edge would leave a test out.
import { groupBy } from "../../core/collections.js";
import { ecosystems } from "../../ecosystems/ecosystems.js";
import { type TreeFiles, textsOf } from "../../git/tree-files.js";
import { ANY_FILE, isCodeOf } from "../../project/ecosystem.js";

const DOCUMENTS = "(documents)";
const DOCUMENT = /\.(md|rst|adoc)$|(^|\/)(LICEN[CS]E|CHANGE(S|LOG)|AUTHORS|README|NOTICE)(\.txt)?$|^\.github\//i;
const READS_DOCUMENTS =
  /\.(md|rst|adoc)(["'`?]|$)|["'`/](docs?|\.github|LICEN[CS]E|CHANGE(S|LOG)|AUTHORS|README|NOTICE)(\.txt)?["'`/]/m;
/** Links and whole-line comments, but not Go's directives. */
const MERE_MENTIONS = /\bhttps?:\/\/[^\s"'`]+|^[ \t]*(#\s|\/\/(?!go:)|\/?\*[* ]).*/gm;

export interface ImportGraph {
  /**
   * The files that load this one, however indirectly, each with the number of steps between. With `mayBeDynamic`,
   * a file that loads what it works out at run time is taken to load this one.
   */
  importersOf(path: string, mayBeDynamic: boolean): Map<string, number>;
}

export const isDocument = (path: string) => DOCUMENT.test(path);

const readsDocuments = (code: string) =>
  READS_DOCUMENTS.test(code) && READS_DOCUMENTS.test(code.replace(MERE_MENTIONS, ""));

/** `changed` has the patch's texts, whose imports are added to the base's: a patch can only widen the graph. */
export async function importGraphOf(base: TreeFiles, changed: ReadonlyMap<string, string>): Promise<ImportGraph> {
  const all = { ...base, paths: [...new Set([...base.paths, ...changed.keys()])] };
  const names = new Map<string, string[]>();
  const edges: { name: string; importer: string }[] = [];
  for (const ecosystem of ecosystems) {
    const paths = all.paths.filter((path) => isCodeOf(ecosystem, path));
    const modules = paths.length > 0 && (await ecosystem.imports?.modules?.(all));
    if (!modules) continue;
    for (const { path, text } of await textsOf(base, paths)) {
      names.set(path, modules.namesOf(path));
      const both = `${text}\n${changed.get(path) ?? ""}`;
      const wanted = new Set([...modules.loadedBy(path, both), ...(readsDocuments(both) ? [DOCUMENTS] : [])]);
      for (const name of wanted) edges.push({ name, importer: path });
    }
  }
  const byName = groupBy(edges, ({ name }) => name);
  return {
    importersOf(start, mayBeDynamic) {
      const steps = new Map([[start, 0]]);
      const seen = new Set<string>();
      const follow = (name: string, distance: number) => {
        if (seen.has(name)) return;
        seen.add(name);
        for (const { importer } of byName.get(name) ?? []) if (!steps.has(importer)) steps.set(importer, distance);
      };
      const spread = () => {
        for (const [path, distance] of steps)
          for (const name of names.get(path) ?? (isDocument(path) ? [DOCUMENTS] : [])) follow(name, distance + 1);
      };
      spread();
      if (mayBeDynamic) {
        follow(ANY_FILE, Number.POSITIVE_INFINITY);
        spread();
      }
      return steps;
    },
  };
}
