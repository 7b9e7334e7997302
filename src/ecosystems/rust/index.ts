import { posix } from "node:path";
import { isWithin, joinPaths } from "../../core/paths.js";
import { dig, readToml, stringsOf } from "../../environments/manifests.js";
import type { TreeFiles } from "../../git/tree-files.js";
import type { Ecosystem } from "../../project/ecosystem.js";
import { cargo } from "./cargo.js";
import { rustMutation } from "./mutation.js";
import { cargoTest } from "./runner/runner.js";
import { rustSyntax } from "./syntax/index.js";

async function holds(files: TreeFiles, outer: string, inner: string): Promise<boolean> {
  const workspaceIn = async (folder: string) =>
    dig(readToml(await files.text(joinPaths(folder, "Cargo.toml"))), "workspace");
  const workspace = await workspaceIn(outer);
  const isExcluded = stringsOf(dig(workspace, "exclude")).some((path) => isWithin(inner, joinPaths(outer, path)));
  return Boolean(workspace) && !isExcluded && !(await workspaceIn(inner));
}

export const rust: Ecosystem = {
  name: "rust",
  files: {
    extensions: ["rs"],
    manifest: /^Cargo\.toml$/,
    locks: /(^|\/)Cargo\.lock$/,
    settings: /\.toml$/,
    testFolder: "tests",
  },
  managers: [cargo],
  install: {
    registries: {
      variables: /^cargo_(registries_\w+|http_(proxy|timeout)|net_git_fetch_with_cli)$/i,
      pathVariables: /^CARGO_HTTP_CAINFO$/i,
    },
  },
  runners: [cargoTest],
  commands: {
    programs: /^cargo$/,
    purposes: [
      ["nothing", /^(rustup|cargo (install|clean|fetch|update))( |$)/],
      ["lint", /^cargo (\+\S+ )?(clippy|fmt|deny|audit)( |$)/],
      ["check", /^cargo (\+\S+ )?(check|doc)( |$)/],
    ],
  },
  packages: { holds },
  imports: {
    of: (names) => [`^\\s*((pub )?use|extern crate) +${names}\\b|\\b${names}::`],
    moduleOf: (path) => (posix.basename(path) === "mod.rs" ? posix.basename(posix.dirname(path)) : undefined),
  },
  failures: {
    assertion: /\bassertion\b|did not panic/,
    missingDependency:
      /no matching package|failed to (download|select)|unresolved import|can't find crate|unlinked crate/,
    missingProgram: /^error: (no such (sub)?command|'cargo-\w+' is not installed)/m,
  },
  syntax: rustSyntax,
  mutation: rustMutation,
};
