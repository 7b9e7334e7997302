// Which changed code Cargo's features, or the platform, keep from being compiled.
import { posix } from "node:path";
import { unique } from "../../../core/collections.js";
import { ancestors, folderOf, isWithin, joinPaths } from "../../../core/paths.js";
import { dig, entriesOf, readToml, stringsOf } from "../../../environments/manifests.js";
import type { TreeFiles } from "../../../git/tree-files.js";
import { byLine } from "../../../project/results/reports.js";
import type { Change, Session } from "../../../project/runner.js";
import { textsIn, valuesOf, type Word } from "../../../project/shell/calls.js";
import { withSyntax } from "../../../syntax/parse.js";

/** By custom these need another compiler. */
const NIGHTLY = /nightly|unstable|rustc-dep|^(docsrs|doc_cfg|core|compiler_builtins)$/;

/** Each item that a `cfg` asks features for. An inner attribute stands for its whole module. */
function gatedItems(text: string): Promise<{ features: string[]; code: string }[]> {
  if (!text.includes("feature")) return Promise.resolve([]);
  return withSyntax("rust", text, (root) =>
    root.descendantsOfType(["attribute_item", "inner_attribute_item"]).flatMap((attribute) => {
      const condition = /^#!?\[\s*cfg\s*\(/.test(attribute.text)
        ? attribute.text.replace(/not\s*\([^()]*(\([^()]*\))?\)/g, "")
        : "";
      const features = [...condition.matchAll(/feature\s*=\s*"([^"]+)"/g)].map(([, name = ""]) => name);
      let item = attribute.type === "attribute_item" ? attribute.nextNamedSibling : attribute.parent;
      while (item && /attribute_item|comment/.test(item.type)) item = item.nextNamedSibling;
      return features.length > 0 ? [{ features, code: item?.text ?? "" }] : [];
    }),
  );
}

/** The features that the `mod` lines on the way to a file ask for. */
async function featuresOfModule(files: TreeFiles, path: string): Promise<string[]> {
  const modules = [...ancestors(path), path.replace(/\.rs$/, "")];
  const found = modules.map(async (module) => {
    const folder = folderOf(module);
    const parents = [`${folder}.rs`, ...["mod.rs", "lib.rs", "main.rs"].map((name) => joinPaths(folder, name))];
    const items = await Promise.all(
      parents.filter(files.has).map(async (parent) => gatedItems((await files.text(parent)) ?? "")),
    );
    return items.flat().filter(({ code }) => code.endsWith(`mod ${posix.basename(module)};`));
  });
  return (await Promise.all(found)).flat().flatMap(({ features }) => features);
}

function enabledBy(manifest: unknown, flags: readonly Word[]): Set<string> {
  const given = valuesOf(flags, /^(-F|--features)$/).flatMap((list) => list.split(/[ ,]+/));
  const enabled = new Set([...given, ...(textsIn(flags).includes("--no-default-features") ? [] : ["default"])]);
  for (const name of enabled)
    for (const each of stringsOf(dig(manifest, "features", name)))
      if (!each.includes("?")) enabled.add(each.split("/")[0] ?? "");
  return enabled;
}

/** The features of the base's packages that these changes lie behind and that `flags` leave off. */
export async function featuresNeeded(
  files: TreeFiles,
  flags: readonly Word[],
  changes: readonly Change[],
): Promise<string[]> {
  if (textsIn(flags).includes("--all-features")) return [];
  const needed = changes
    .filter(({ path, after }) => path.endsWith(".rs") && after !== "")
    .map(async ({ path, before, after }) => {
      const [old, next] = [await gatedItems(before), await gatedItems(after)];
      const touched = next
        .filter(({ code }) => !old.some((each) => each.code === code))
        .flatMap(({ features }) => features);
      const folder = ancestors(path).findLast((each) => files.has(`${each}/Cargo.toml`)) ?? "";
      const manifest = readToml(await files.text(joinPaths(folder, "Cargo.toml")));
      const optional = entriesOf(dig(manifest, "dependencies")).filter(([, entry]) => dig(entry, "optional"));
      const known = [...entriesOf(dig(manifest, "features")), ...optional].map(([name]) => name);
      const enabled = enabledBy(manifest, flags);
      return [...touched, ...(await featuresOfModule(files, path))]
        .filter((name) => known.includes(name) && !enabled.has(name) && !NIGHTLY.test(name))
        .map((name) => (folder === "" ? name : `${dig(manifest, "package", "name")}/${name}`));
    });
  return unique((await Promise.all(needed)).flat()).sort();
}

/** The compiler lists each file that it read, from the workspace's root, in a file beside its output. */
export async function uncompiledOf(session: Session, sources: readonly string[]): Promise<string[]> {
  if (sources.length === 0) return [];
  const read = new Set<string>();
  const search = `find "\${CARGO_TARGET_DIR:-target}" -name '*.d' -exec grep -h '\\.rs:$' {} + ; true`;
  const onStdout = byLine((line) => {
    const path = posix.normalize(line.slice(0, -1).replaceAll("\\ ", " "));
    if (!posix.isAbsolute(path) || isWithin(path, session.cwd)) read.add(`/${path}`);
  });
  await session.exec(["sh", "-c", search], { onStdout });
  return sources.filter((path) => ![...read].some((each) => each.endsWith(`/${path}`)));
}
