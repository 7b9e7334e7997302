import { posix } from "node:path";
import type { Ecosystem } from "../../project/ecosystem.js";
import { goModules, modulePath } from "./modules.js";
import { goMutation } from "./mutation.js";
import { goPackages } from "./packages.js";
import { goTest } from "./runner/runner.js";
import { goSyntax } from "./syntax/index.js";

export const go: Ecosystem = {
  name: "go",
  files: { extensions: ["go"], manifest: /^go\.mod$/ },
  managers: [goModules],
  install: {
    registries: {
      variables: /^go(proxy|private|noproxy|sumdb|nosumdb|insecure)$/i,
      homeFiles: [[".config/go/env"], ["Library/Application Support/go/env", ".config/go/env"]],
    },
    bookkeeping: /(^|\/)go\.(work\.)?sum$/,
  },
  runners: [goTest],
  commands: {
    programs: /^go$/,
    purposes: [
      ["nothing", /^go (get|install|clean|version|env|mod (download|tidy|verify))( |$)/],
      ["lint", /^(golangci-lint|golint|gofmt|goimports|staticcheck|go (vet|fmt))( |$)/],
      ["coverage", /^go tool cover /],
    ],
  },
  packages: { referenceTo: (manifest) => modulePath(manifest)?.concat(" v") },
  imports: {
    of: (names) => [`^\\s*(import +)?([\\w.]+ +)?"${names}(/[^"]*)?"`],
    modules: goPackages,
    moduleOf: (path) => posix.basename(posix.dirname(path)),
  },
  failures: {
    assertion: /^(?![\s\S]*\bpanic: )/,
    missingDependency: /no required module|missing go\.sum|module lookup disabled/,
    missingProgram: /^go: no such tool|module lookup disabled/m,
  },
  syntax: goSyntax,
  mutation: goMutation,
};
